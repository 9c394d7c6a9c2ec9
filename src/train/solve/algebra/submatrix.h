/* A copy of some columns of a sparse matrix, as a narrow data set with the same rows. Its memory is
 * taken once, and it can be filled again with other columns. All members share one. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_SUBMATRIX_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_SUBMATRIX_H

#include "train/solve/algebra/matrix.h"

#define NOT_SELECTED UINT32_MAX

struct submatrix {
    struct dataset data; /* with a fixed number of columns, of which the last may be empty */
    struct view view;
    struct profile profile;

    uint32_t *places; /* [the matrix's features]: each one's column in the copy, or NOT_SELECTED */
    size_t *counts;   /* [workers] */
};

/* The most that the copy can come to. */
double drove_submatrix_bytes(const struct view *view);

/* By one thread. NULL if the pool fails. */
struct submatrix *drove_submatrix_take(const struct matrix *matrix, size_t columns, size_t workers,
                                       struct pool *pool);

/* Beforehand each member sets the places of its own `features` to 0 or to NOT_SELECTED. Members
 * have the features in order, and select no more than fit. Ends with a barrier. */
void drove_submatrix_fill(const struct submatrix *submatrix, const struct matrix *matrix,
                          const struct crew *crew, struct range features);

#endif
