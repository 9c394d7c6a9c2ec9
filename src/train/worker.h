/* The pieces from which every mode builds a worker's step. */
#ifndef DROVE_TRAIN_WORKER_H
#define DROVE_TRAIN_WORKER_H

#include "train/run.h"

/* SGD on one row at a time with at most an L2 penalty, which is what the fast paths do. */
static inline bool is_plain_descent(const struct train_settings *settings)
{
    const struct step_settings *steps = &settings->steps;

    return steps->optimizer == drove_optimizer_named("sgd") && steps->batch == 1 &&
           steps->clip == 0 && steps->noise == 0 && !steps->precondition &&
           settings->objective.l1 == 0;
}

/* Equipped by the mode. NULL if not even that much memory was to be had; any other failure is in
 * the worker's error. */
struct worker *drove_worker_create(struct run *run, const struct member *member, size_t index,
                                   struct worker *next);
void drove_worker_destroy(struct worker *worker);

/* Fails the run's pool, before anything is taken, unless each worker can have this much. */
void drove_require_of_workers(struct run *run, double bytes);

/* The most rows of a batch that can be this rank's. */
size_t drove_own_batch(const struct run *run);

/* The most entries in so many rows of a batch. */
size_t drove_batch_entries(const struct run *run, size_t rows);

/* The most columns that one step can touch, counting those of each rank anew. */
size_t drove_most_touched(const struct run *run);

/* Room for passes over up to `rows` rows, which read the weights that the updater writes. */
void drove_worker_take_pass(const struct run *run, struct worker *worker, size_t rows);

/* The model's forward and backward pass, which leave the rows' factors and tally their losses.
 * The `upcoming` rows that follow in the list are prefetched. */
void drove_find_factors(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming);

/* Sets the rate and the scale for the step with this number, from 1, on `rows` rows. It spans from
 * `start` to `end`, which are shares of the present epoch. */
void drove_begin_step(const struct run *run, struct worker *worker, uint64_t number, size_t rows,
                      double start, double end);

#endif
