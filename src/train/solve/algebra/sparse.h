/* The two products on sparse rows, by one member, for matrix.c and strips.c. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H

#include "train/solve/algebra/matrix.h"

#include <string.h>

void drove_sparse_multiply(const struct matrix *matrix, const struct crew *crew, struct range rows,
                           const double *weights, double *scores);

static inline void clear_columns(const struct column_sums *job, struct range columns, size_t width)
{
    memset(job->sums + columns.first * width, 0, columns.count * width * sizeof(double));
    if (job->squares != NULL) {
        memset(job->squares + columns.first * width, 0, columns.count * width * sizeof(double));
    }
}

/* Writes the sums over some rows, but for the column of ones. */
void drove_sparse_sum_columns(const struct matrix *matrix, const struct crew *crew,
                              struct range rows, const struct column_sums *job);

struct placed_entry {
    uint32_t position; /* of its row */
    uint32_t column;
    float value;
};

/* Adds entries of many rows to the sums, with the same bits if they come in the rows' order. */
void drove_sparse_add_entries(enum isa isa, const struct placed_entry *entries, size_t count,
                              size_t width, const struct column_sums *job);

#endif
