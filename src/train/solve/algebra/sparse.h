/* The two products on sparse rows or columns, by one thread and without the column of ones. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H

#include "train/solve/algebra/matrix.h"

/* scores[width] += row x weights */
void drove_sparse_multiply(enum isa isa, const struct sparse_row *row, size_t width,
                           const double *weights, double *scores);

/* Adds what the row at `position` gives to the job's sums. */
void drove_sparse_add_row(enum isa isa, const struct sparse_row *row, size_t position, size_t width,
                          const struct column_sums *job);

/* Some columns, each with its entries in the order of their rows. */
struct sparse_columns {
    struct range columns;
    const size_t *ends; /* by column; the first starts at `start` */
    size_t start;
    const uint32_t *positions;
    const float *values;
    size_t second_group; /* the position at which it starts */
};

/* Writes their sums, as the first group's plus the second's. `room` is for 2 * width numbers. */
void drove_sparse_sum_columns(enum isa isa, const struct sparse_columns *columns, size_t width,
                              const struct column_sums *job, double *room);

#endif
