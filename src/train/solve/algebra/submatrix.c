#include "train/solve/algebra/submatrix.h"

#include <string.h>

static size_t stored_entries(const struct view *view)
{
    const struct rows *rows = &view->data->rows;

    return rows->starts[rows->count];
}

double drove_submatrix_bytes(const struct view *view)
{
    return (double)stored_entries(view) * (sizeof(uint32_t) + sizeof(float));
}

/* The starts are at first the whole rows', so that a matrix of the copy has the same blocks. */
static void take_rows(struct rows *rows, size_t entries, struct pool *pool)
{
    uint64_t *starts = drove_pool_take(pool, rows->count + 1, sizeof *starts);

    if (starts != NULL) {
        rows->starts = memcpy(starts, rows->starts, (rows->count + 1) * sizeof *starts);
    }
    rows->columns = drove_pool_take_spare(pool, entries, sizeof *rows->columns);
    rows->values = drove_pool_take_spare(pool, entries, sizeof *rows->values);
    rows->mapping = NULL;
}

struct submatrix *drove_submatrix_take(const struct matrix *matrix, size_t columns, size_t workers,
                                       struct pool *pool)
{
    struct submatrix *submatrix = drove_pool_take(pool, 1, sizeof *submatrix);

    if (submatrix == NULL) {
        return NULL;
    }
    *submatrix = (struct submatrix){
        .data = *matrix->view->data,
        .view = *matrix->view,
        .profile = *matrix->profile,
        .places = drove_pool_take(pool, matrix->features, sizeof *submatrix->places),
        .counts = drove_pool_take(pool, workers, sizeof *submatrix->counts),
    };
    take_rows(&submatrix->data.rows, stored_entries(matrix->view), pool);
    submatrix->data.schema.features = columns;
    submatrix->data.frequencies = NULL;
    submatrix->profile.frequencies = NULL;
    submatrix->view.data = &submatrix->data;

    /* The values are scaled as they are copied. */
    submatrix->view.scaling = NO_SCALING;
    submatrix->view.scaling.target_shift = matrix->view->scaling.target_shift;
    submatrix->view.scaling.target_scale = matrix->view->scaling.target_scale;

    return pool->failed ? NULL : submatrix;
}

/* Where the member's `count` things start, after those of the members before it. */
static size_t first_of_own(const struct submatrix *submatrix, const struct crew *crew, size_t count)
{
    size_t first = 0;

    submatrix->counts[crew->member->index] = count;
    crew_wait(crew);
    for (size_t member = 0; member < crew->member->index; member++) {
        first += submatrix->counts[member];
    }
    return first;
}

static void number_columns(const struct submatrix *submatrix, const struct crew *crew,
                           struct range features)
{
    uint32_t *places = submatrix->places;
    size_t count = 0;

    for (size_t j = features.first; j < range_end(features); j++) {
        count += places[j] != NOT_SELECTED;
    }
    for (size_t j = features.first, next = first_of_own(submatrix, crew, count);
         j < range_end(features); j++) {
        if (places[j] != NOT_SELECTED) {
            places[j] = (uint32_t)next++;
        }
    }
    crew_wait(crew);
}

static size_t count_entries(const uint32_t *places, struct sparse_row row)
{
    size_t count = 0;

    for (size_t i = 0; i < row.count; i++) {
        count += places[row.columns[i]] != NOT_SELECTED;
    }
    return count;
}

/* Writes every entry over the last one that was not selected, which spares a branch that cannot be
 * predicted. Returns where the next row starts, which is at most `end`. */
static size_t copy_entries(const struct submatrix *submatrix, struct sparse_row row, size_t at,
                           size_t end)
{
    const uint32_t *places = submatrix->places;
    uint32_t *columns = submatrix->data.rows.columns;
    float *values = submatrix->data.rows.values;

    for (size_t i = 0; i < row.count && at < end; i++) {
        const uint32_t place = places[row.columns[i]];

        columns[at] = place;
        values[at] = row.values[i];
        at += place != NOT_SELECTED;
    }
    return at;
}

/* Rows outside the view are left empty. */
static void end_row(const struct submatrix *submatrix, size_t position, size_t end)
{
    const struct view *view = &submatrix->view;
    const size_t next =
        position + 1 < view->count ? view_row(view, position + 1) : submatrix->data.rows.count;

    for (size_t row = (size_t)view_row(view, position) + 1; row <= next; row++) {
        submatrix->data.rows.starts[row] = end;
    }
}

void drove_submatrix_fill(const struct submatrix *submatrix, const struct matrix *matrix,
                          const struct crew *crew, struct range features)
{
    const struct range own = drove_crew_part(crew, &matrix->rows);
    size_t count = 0;

    number_columns(submatrix, crew, features);
    for (size_t position = own.first; position < range_end(own); position++) {
        const size_t row = view_row(matrix->view, position);

        count += count_entries(submatrix->places, stored_row(&matrix->view->data->rows, row));
    }

    size_t at = first_of_own(submatrix, crew, count);
    const size_t end = at + count;

    if (own.first == 0 && own.count > 0) {
        submatrix->data.rows.starts[view_row(matrix->view, 0)] = 0;
    }
    for (size_t position = own.first; position < range_end(own); position++) {
        at = copy_entries(submatrix, sparse_row_at(matrix, crew, position), at, end);
        end_row(submatrix, position, at);
    }
    crew_wait(crew);
}
