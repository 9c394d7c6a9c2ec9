/* Sums over a view's rows, by a team. The rows are cut into chunks by the data alone, and the
 * chunks' sums are added in order, so the result does not depend on the number of workers. */
#ifndef DROVE_DATA_ROW_SUMS_H
#define DROVE_DATA_ROW_SUMS_H

#include "data/row_reader.h"

/* As many of the threads as so many simple operations can keep busy. 0 threads stands for all
 * usable cores. */
size_t drove_workers_for(double operations, size_t threads);

struct row_sum {
    size_t sums;     /* the first so many results are added up, */
    size_t maxima;   /* and of the next so many the largest is kept; none is negative */
    bool reads_rows; /* else `add` looks only at targets, weights or lengths, and gets no buffers */
    bool is_exact;   /* the sums are of whole numbers, so any chunks will do */

    /* Adds the rows at these positions to `results`, which start as zeros. */
    void (*add)(const void *context, const struct row_reader *reader, struct range positions,
                double *results);
    const void *context;
};

/* Fills results[sums + maxima], over all ranks, which call it together. */
bool drove_sum_rows(const struct row_sum *sum, const struct view *view, size_t threads,
                    const struct ranks *ranks, double *results, drove_error *error);

#endif
