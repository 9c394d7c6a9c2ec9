/* The fast path for the classic asynchronous step: plain SGD on one sparse row, for a linear model
 * with one score. It is the general step's arithmetic in one loop, with no lists between:
 *
 *     w_j <- w_j - rate (delta x_j + l2 (n / n_j) w_j) */
#ifndef DROVE_TRAIN_ROW_STEPS_H
#define DROVE_TRAIN_ROW_STEPS_H

#include "train/worker.h"

struct row_step {
    struct sparse_row row;
    float delta;
};

bool drove_row_steps_fit(const struct run *run);

/* The `upcoming` rows that follow in the list are prefetched. */
struct row_step drove_read_row_step(struct worker *worker, const uint32_t *rows, size_t upcoming);

void drove_write_row_step(struct worker *worker, const struct row_step *step);

#endif
