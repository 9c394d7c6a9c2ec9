#include "train/solve/algebra/selection.h"

#include <string.h>

static size_t stored_entries(const struct matrix *matrix)
{
    const struct rows *rows = &matrix->view->data->rows;

    return rows->starts[rows->count];
}

double drove_selection_bytes(const struct matrix *matrix)
{
    return (double)stored_entries(matrix) * (sizeof(uint32_t) + sizeof(float));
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

struct selection *drove_selection_take(const struct matrix *matrix, size_t columns, size_t workers,
                                       struct pool *pool)
{
    struct selection *selection = drove_pool_take(pool, 1, sizeof *selection);

    if (selection == NULL) {
        return NULL;
    }
    *selection = (struct selection){
        .data = *matrix->view->data,
        .view = *matrix->view,
        .profile = *matrix->profile,
        .places = drove_pool_take(pool, matrix->features, sizeof *selection->places),
        .counts = drove_pool_take(pool, workers, sizeof *selection->counts),
    };
    take_rows(&selection->data.rows, stored_entries(matrix), pool);
    selection->data.schema.features = columns;
    selection->data.frequencies = NULL;
    selection->profile.frequencies = NULL;
    selection->view.data = &selection->data;

    /* The values are scaled as they are copied. */
    selection->view.scaling = NO_SCALING;
    selection->view.scaling.target_shift = matrix->view->scaling.target_shift;
    selection->view.scaling.target_scale = matrix->view->scaling.target_scale;

    return pool->failed ? NULL : selection;
}

/* Where the member's `count` things start, after those of the members before it. */
static size_t first_of_own(const struct selection *selection, const struct crew *crew, size_t count)
{
    size_t first = 0;

    selection->counts[crew->member->index] = count;
    crew_wait(crew);
    for (size_t member = 0; member < crew->member->index; member++) {
        first += selection->counts[member];
    }
    return first;
}

static void number_columns(const struct selection *selection, const struct crew *crew,
                           struct range features)
{
    uint32_t *places = selection->places;
    size_t count = 0;

    for (size_t j = features.first; j < range_end(features); j++) {
        count += places[j] != NOT_SELECTED;
    }
    for (size_t j = features.first, next = first_of_own(selection, crew, count);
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
static size_t copy_entries(const struct selection *selection, struct sparse_row row, size_t at,
                           size_t end)
{
    const uint32_t *places = selection->places;
    uint32_t *columns = selection->data.rows.columns;
    float *values = selection->data.rows.values;

    for (size_t i = 0; i < row.count && at < end; i++) {
        const uint32_t place = places[row.columns[i]];

        columns[at] = place;
        values[at] = row.values[i];
        at += place != NOT_SELECTED;
    }
    return at;
}

/* Rows outside the view are left empty. */
static void end_row(const struct selection *selection, size_t position, size_t end)
{
    const struct view *view = &selection->view;
    const size_t next =
        position + 1 < view->count ? view_row(view, position + 1) : selection->data.rows.count;

    for (size_t row = (size_t)view_row(view, position) + 1; row <= next; row++) {
        selection->data.rows.starts[row] = end;
    }
}

void drove_selection_fill(const struct selection *selection, const struct matrix *matrix,
                          const struct crew *crew, struct range features)
{
    const struct range own = drove_crew_part(crew, &matrix->rows);
    size_t count = 0;

    number_columns(selection, crew, features);
    for (size_t position = own.first; position < range_end(own); position++) {
        count += count_entries(selection->places, sparse_row_at(matrix, crew, position));
    }

    size_t at = first_of_own(selection, crew, count);
    const size_t end = at + count;

    if (own.first == 0 && own.count > 0) {
        selection->data.rows.starts[view_row(matrix->view, 0)] = 0;
    }
    for (size_t position = own.first; position < range_end(own); position++) {
        at = copy_entries(selection, sparse_row_at(matrix, crew, position), at, end);
        end_row(selection, position, at);
    }
    crew_wait(crew);
}
