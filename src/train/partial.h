/* A partial gradient: all the parameters' sums over rows that one worker takes by itself. */
#ifndef DROVE_TRAIN_PARTIAL_H
#define DROVE_TRAIN_PARTIAL_H

#include "train/worker.h"

/* What one worker needs for the next two. */
double drove_partial_bytes(const struct run *run, size_t rows);

/* Room for the passes over `rows` rows. */
void drove_partial_take_passes(const struct run *run, struct worker *worker, size_t rows);

/* Room for the worker's own partial gradient, which may come to hold a whole step's. */
void drove_partial_take(const struct run *run, struct worker *worker);

/* Replaces what `partial` holds. */
void drove_sum_partial(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming,
                       struct partial *partial);

#endif
