/* Hogwild!'s fast path for matrix factorisation by plain SGD. A rating's step takes less time than
 * fetching it from a shuffled place, so the ratings are shuffled once, into a copy, and an epoch
 * takes the copy's blocks in a new order. The kernel then does a whole block's steps in one call.
 */
#ifndef DROVE_TRAIN_RATING_STEPS_H
#define DROVE_TRAIN_RATING_STEPS_H

#include "train/async.h"

/* Takes room for the copy, if the run's steps are those that the kernel does. */
void drove_ratings_arrange(struct run *run);

/* Fills this worker's share of the copy. */
void drove_ratings_equip(const struct run *run, const struct worker *worker);

/* Does all the steps of these positions, which become the worker's finished chunk. */
void drove_ratings_step(const struct run *run, struct worker *worker, struct range positions);

#endif
