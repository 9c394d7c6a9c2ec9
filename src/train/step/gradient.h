/* A partial gradient: all the parameters' sums over rows that one worker takes by itself. */
#ifndef DROVE_TRAIN_STEP_GRADIENT_H
#define DROVE_TRAIN_STEP_GRADIENT_H

#include "train/step/worker.h"

/* The memory that the next two functions take for one worker. */
double drove_partial_bytes(const struct plan *plan, size_t rows);

/* Room for the passes over `rows` rows. */
void drove_partial_take_passes(struct worker *worker, size_t rows);

/* Room for the worker's own partial gradient, which may come to hold a whole step's. */
void drove_partial_take(struct worker *worker);

/* Replaces what `partial` holds. */
void drove_sum_partial(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming,
                       struct partial *partial);

#endif
