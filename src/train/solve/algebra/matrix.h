/* A view's rows as a matrix X, [rows x (features + 1)], whose last column is all ones; and its two
 * products, in double precision. Each rank has its own rows.
 *
 * X d is shared by rows. X' r adds up over the rows, and has to keep its order: fixed groups of
 * rows each make a partial sum, and those are added. Wide sparse rows can afford only two groups,
 * and a larger team shares each group by strips of columns. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_MATRIX_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_MATRIX_H

#include "data/profile.h"
#include "train/solve/algebra/crew.h"

struct strips;

struct matrix {
    const struct view *view;
    const struct profile *profile;
    size_t width;  /* of what it multiplies */
    bool may_copy; /* the rows by columns, for a large team */

    /* Set by drove_matrix_take: */
    size_t features;
    struct blocks rows; /* of positions in the view, with about equal numbers of entries */

    size_t groups;
    double *group_sums;    /* [2 x (groups - 1) x (features + 1) x width]: all but the first's */
    struct strips *strips; /* or NULL */
};

static inline struct range group_rows(const struct matrix *matrix, size_t group)
{
    const struct range blocks = share_of(matrix->rows.count, group, matrix->groups);
    const size_t first = matrix->rows.starts[blocks.first];

    return (struct range){first, matrix->rows.starts[range_end(blocks)] - first};
}

/* A sparse row, whose scaled values are in the member's scratch. */
static inline struct sparse_row sparse_row_at(const struct matrix *matrix, const struct crew *crew,
                                              size_t position)
{
    const struct view *view = matrix->view;

    return view_sparse(view, view_row(view, position), (float *)crew->scratch);
}

/* sums = X' by_row. Where `squares` is not NULL, it gets the same with X's entries squared. */
struct column_sums {
    const double *by_row; /* [rows x width] */
    double *sums;         /* [(features + 1) x width] */
    double *squares;
};

/* Without a copy of the rows. */
double drove_matrix_bytes(const struct view *view, const struct profile *profile, size_t width);

/* By one thread, before the crew's memory is taken. Every member then works with a copy. */
void drove_matrix_take(struct matrix *matrix, struct crew *crew, struct pool *pool);

/* Once, before the first product. */
void drove_matrix_prepare(const struct matrix *matrix, struct crew *crew);

/* scores[rows x width] = X weights[(features + 1) x width]. Starts with a barrier. A member's part
 * of the scores is that of its blocks of `matrix->rows`, and it does not wait for the others'. */
void drove_matrix_multiply(const struct matrix *matrix, const struct crew *crew,
                           const double *weights, double *scores);

/* Over the rows of all ranks. Starts and ends with a barrier. */
void drove_matrix_sum_columns(const struct matrix *matrix, struct crew *crew,
                              const struct column_sums *job);

/* How many columns so many sparse entries may have, for any team to share X' r without a copy. */
size_t drove_matrix_narrow_columns(size_t entries);

/* About how long the two products take together, in multiply-adds of a dense matrix product. */
double drove_matrix_cost(const struct view *view, const struct profile *profile, size_t width);

#define COST_PER_SECOND 3e10 /* on a current server core */

#endif
