#include "train/solve/algebra/matrix.h"

#include "train/solve/algebra/dense.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/sparse.h"
#include "train/solve/algebra/strips.h"

#include <string.h>

#define ROW_COST 16 /* of a row's loss and bookkeeping, in entries */

/* A group of rows has this many entries for each number of its partial sum, or more. */
#define ENTRIES_PER_GROUP_SUM 16

/* Sparse rows that cannot afford this many groups are cut into strips instead. */
#define FEWEST_SPARSE_GROUPS ((size_t)64)

static bool is_sparse(const struct view *view)
{
    return view->data->rows.layout == LAYOUT_SPARSE;
}

double drove_matrix_cost(const struct view *view, const struct profile *profile, size_t width)
{
    const double of_entry = is_sparse(view) ? 25 + 4 * (double)width : 6 + 1.3 * (double)width;

    return 2 * (double)profile->entries * of_entry;
}

/* Rises with the position by about what each row costs. */
static size_t cost_before(const struct view *view, size_t position)
{
    const size_t row = view_row(view, position);

    return view->data->rows.starts[row] + row * ROW_COST;
}

static void balance_sparse_rows(const struct view *view, struct blocks *blocks)
{
    const size_t first = cost_before(view, 0);
    const size_t total = cost_before(view, view->count - 1) - first;

    for (size_t i = 1; i < blocks->count; i++) {
        const size_t wanted = first + share_of(total, i, blocks->count).first;
        size_t low = blocks->starts[i - 1];
        size_t high = view->count - 1;

        while (low < high) {
            const size_t middle = (low + high) / 2;

            if (cost_before(view, middle) < wanted) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        blocks->starts[i] = low;
    }
}

static size_t count_groups(const struct matrix *matrix)
{
    const double entries = entries_per_row(matrix->profile) * (double)matrix->view->count;
    const size_t per_column = is_sparse(matrix->view) ? 1 : matrix->width;
    const double of_group = (double)((matrix->features + 1) * per_column * ENTRIES_PER_GROUP_SUM);
    size_t groups = matrix->rows.count;

    while (groups > 1 && (double)groups * of_group > entries) {
        groups /= 2;
    }
    return groups;
}

/* With a margin, since ranks have not quite equal shares of the entries. */
size_t drove_matrix_narrow_columns(size_t entries)
{
    return entries / (FEWEST_SPARSE_GROUPS * ENTRIES_PER_GROUP_SUM) * 9 / 10;
}

/* Returns whether the rows are sparse and too wide for many groups. */
static bool cut_rows(struct matrix *matrix)
{
    const struct view *view = matrix->view;
    const double row_cost = (entries_per_row(matrix->profile) + ROW_COST) * (double)matrix->width;

    matrix->features = view->data->schema.features;
    matrix->rows = even_blocks(view->count, row_cost);
    matrix->rows.span_ranks = true;
    if (is_sparse(view) && view->count > 0) {
        balance_sparse_rows(view, &matrix->rows);
    }

    const size_t groups = count_groups(matrix);
    const bool is_wide =
        is_sparse(view) && groups < smaller(FEWEST_SPARSE_GROUPS, matrix->rows.count);

    matrix->groups = is_wide ? smaller(matrix->rows.count, 2) : groups;
    return is_wide;
}

static size_t group_sums_size(const struct matrix *matrix)
{
    return 2 * (matrix->groups - 1) * (matrix->features + 1);
}

double drove_matrix_bytes(const struct view *view, const struct profile *profile, size_t width)
{
    struct matrix matrix = {.view = view, .profile = profile, .width = width};

    cut_rows(&matrix);
    return (double)group_sums_size(&matrix) * (double)(width * sizeof(double));
}

void drove_matrix_take(struct matrix *matrix, struct crew *crew, struct pool *pool)
{
    const size_t width = matrix->width;

    if (cut_rows(matrix) && matrix->may_copy) {
        matrix->strips = drove_strips_take(matrix, crew->workers, pool);
    }
    crew_needs(crew, width,
               is_sparse(matrix->view) ? matrix->profile->longest_row + width
                                       : drove_dense_scratch(matrix));
    matrix->group_sums = drove_pool_take(pool, group_sums_size(matrix), width * sizeof(double));
}

void drove_matrix_prepare(const struct matrix *matrix, struct crew *crew)
{
    if (matrix->strips != NULL) {
        drove_strips_prepare(matrix, crew);
    }
}

void drove_matrix_multiply(const struct matrix *matrix, const struct crew *crew,
                           const double *weights, double *scores)
{
    const struct range own = drove_crew_part(crew, &matrix->rows);

    crew_wait(crew);
    if (is_sparse(matrix->view)) {
        drove_sparse_multiply(matrix, crew, own, weights, scores);
    } else {
        drove_dense_multiply(matrix, crew, own, weights, scores);
    }
}

/* The first group writes straight to the result. */
static struct column_sums job_of_group(const struct matrix *matrix, const struct column_sums *job,
                                       size_t group)
{
    const size_t size = (matrix->features + 1) * matrix->width;
    struct column_sums partial = *job;

    if (group > 0) {
        partial.sums = matrix->group_sums + (group - 1) * size;
        partial.squares = job->squares != NULL ? partial.sums + (matrix->groups - 1) * size : NULL;
    }
    return partial;
}

static void add_groups(const struct matrix *matrix, const struct crew *crew,
                       const struct column_sums *job)
{
    const size_t stored_columns = matrix->features + !is_sparse(matrix->view);
    const struct range own = crew_share(crew, stored_columns * matrix->width);

    for (size_t group = 1; own.count > 0 && group < matrix->groups; group++) {
        const struct column_sums partial = job_of_group(matrix, job, group);

        drove_doubles_add(crew->kernels->isa, own.count, job->sums + own.first, 1,
                          partial.sums + own.first, job->sums + own.first);
        if (job->squares != NULL) {
            drove_doubles_add(crew->kernels->isa, own.count, job->squares + own.first, 1,
                              partial.squares + own.first, job->squares + own.first);
        }
    }
}

static void sum_by_groups(const struct matrix *matrix, const struct crew *crew,
                          const struct column_sums *job)
{
    const size_t panels = is_sparse(matrix->view) ? 1 : drove_dense_panels(matrix);
    const struct range own = crew_share(crew, matrix->groups * panels);

    for (size_t task = own.first; task < range_end(own); task++) {
        const struct range rows = group_rows(matrix, task / panels);
        const struct column_sums partial = job_of_group(matrix, job, task / panels);

        if (is_sparse(matrix->view)) {
            drove_sparse_sum_columns(matrix, crew, rows, &partial);
        } else {
            drove_dense_sum_columns(matrix, crew, rows, task % panels, &partial);
        }
    }
}

static void sum_by_strips(const struct matrix *matrix, const struct crew *crew,
                          const struct column_sums *job)
{
    for (size_t group = 0; group < matrix->groups; group++) {
        const struct column_sums partial = job_of_group(matrix, job, group);

        drove_strips_sum(matrix, crew, group_rows(matrix, group), &partial);
    }
}

struct ones_job {
    const double *by_row;
    size_t width;
};

static void add_rows(const void *context, struct range rows, double *sums)
{
    const struct ones_job *job = context;

    for (size_t k = 0; k < job->width; k++) {
        double sum = 0;

        for (size_t i = rows.first; i < range_end(rows); i++) {
            sum += job->by_row[i * job->width + k];
        }
        sums[k] = sum;
    }
}

/* Sparse rows do not store it. */
static void sum_column_of_ones(const struct matrix *matrix, struct crew *crew,
                               const struct column_sums *job)
{
    const size_t width = matrix->width;
    const size_t ones_at = matrix->features * width;
    struct blocks rows_of_rank = matrix->rows;

    rows_of_rank.span_ranks = false;
    drove_crew_sum(crew, &rows_of_rank, add_rows, &(struct ones_job){job->by_row, width}, width,
                   crew->scratch);
    if (crew_leads(crew)) {
        memcpy(job->sums + ones_at, crew->scratch, width * sizeof(double));
        if (job->squares != NULL) {
            memcpy(job->squares + ones_at, crew->scratch, width * sizeof(double));
        }
    }
}

void drove_matrix_sum_columns(const struct matrix *matrix, struct crew *crew,
                              const struct column_sums *job)
{
    const size_t size = (matrix->features + 1) * matrix->width;

    crew_wait(crew);
    (matrix->strips != NULL ? sum_by_strips : sum_by_groups)(matrix, crew, job);
    crew_wait(crew);
    add_groups(matrix, crew, job);
    if (is_sparse(matrix->view)) {
        sum_column_of_ones(matrix, crew, job);
    }

    drove_crew_exchange(crew, job->sums, size);
    if (job->squares != NULL) {
        drove_crew_exchange(crew, job->squares, size);
    }
}
