/* The two products on sparse rows, by one thread and without the column of ones. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_SPARSE_H

#include "train/solve/algebra/matrix.h"

#include <string.h>

/* A row that others follow in memory, so that a product can look ahead into them. */
struct streamed_row {
    size_t count;
    const uint32_t *columns;
    const float *values;
    size_t readable; /* columns: its own, and those that follow */
};

/* scores[width] += row x weights */
void drove_sparse_multiply(enum isa isa, const struct streamed_row *row, size_t width,
                           const double *weights, double *scores);

static inline void clear_columns(const struct column_sums *job, struct range columns, size_t width)
{
    memset(job->sums + columns.first * width, 0, columns.count * width * sizeof(double));
    if (job->squares != NULL) {
        memset(job->squares + columns.first * width, 0, columns.count * width * sizeof(double));
    }
}

/* Adds what the row at `position` gives to the job's sums. */
void drove_sparse_add_row(enum isa isa, const struct streamed_row *row, size_t position,
                          size_t width, const struct column_sums *job);

struct placed_entry {
    uint32_t position; /* of its row */
    uint32_t column;
    float value;
};

/* The same for entries of many rows, with the same bits if they come in the rows' order. */
void drove_sparse_add_entries(enum isa isa, const struct placed_entry *entries, size_t count,
                              size_t width, const struct column_sums *job);

#endif
