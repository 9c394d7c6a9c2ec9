/* A worker's private copy of the front of the flat vector, with the optimiser's state for it: the
 * hot weights in Hogwild!, and all of them in local mode. */
#ifndef DROVE_TRAIN_COPIES_H
#define DROVE_TRAIN_COPIES_H

#include "train/async.h"

/* The first `size` parameters, less any at the front that are not trained. */
struct range drove_trained_part(const struct model *model, size_t size);

double drove_copy_bytes(const struct run *run);
void drove_copy_take(const struct run *run, struct worker *worker);

/* As a member takes up an epoch: its workers take the pooled optimiser state, and also the weights
 * if they were set from outside the steps. */
void drove_copies_renew(const struct run *run, struct worker *first);

/* Brings only the weights up to date. No worker may be writing the shared ones. */
void drove_copy_refresh(const struct run *run, struct worker *worker);

/* Sets part of a shared plane to the mean of the workers' copies. */
void drove_average_copies(const struct run *run, enum plane plane, struct range part);

/* Called by all members once their steps are done: leaves the mean of the private optimiser states
 * in the shared planes, from which a checkpoint or a retreat can start again. */
void drove_pool_states(const struct run *run, const struct worker *worker);

/* Raises an automatic rate, for this many workers whose copies are averaged. */
void drove_make_up_for_averaging(struct run *run, double workers);

#endif
