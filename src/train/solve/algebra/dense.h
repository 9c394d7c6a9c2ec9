/* The two products on dense rows, by one member, for matrix.c. Wide rows are taken a panel of
 * columns at a time. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_DENSE_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_DENSE_H

#include "train/solve/algebra/matrix.h"

size_t drove_dense_panels(const struct matrix *matrix);
size_t drove_dense_scratch(const struct matrix *matrix);

void drove_dense_multiply(const struct matrix *matrix, const struct crew *crew, struct range rows,
                          const double *weights, double *scores);

/* Writes one panel's sums over some rows. */
void drove_dense_sum_columns(const struct matrix *matrix, const struct crew *crew,
                             struct range rows, size_t panel, const struct column_sums *job);

#endif
