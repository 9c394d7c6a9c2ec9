/* A worker's private copy of the front of the flat vector, with the optimiser's state for it: the
 * hot weights in Hogwild!, and all of them in local mode. */
#ifndef DROVE_TRAIN_STEP_REPLICA_H
#define DROVE_TRAIN_STEP_REPLICA_H

#include "train/step/worker.h"

/* The first `size` parameters, less any at the front that are not trained. */
struct range drove_trained_part(const struct model *model, size_t size);

double drove_replica_bytes(const struct plan *plan, const struct weight_state *shared);
void drove_replica_init(struct worker *worker);

/* Copies the shared weights, which no worker may be writing. */
void drove_fetch_weights(struct worker *worker);

/* Copies the rest of the shared state. */
void drove_fetch_optimizer_state(struct worker *worker);

/* All members call each of the rest together, after a barrier, and each does a share. */

/* The shared weights become the mean of the replicas. */
void drove_average_replicas(struct worker *worker);

/* The replicas and the shared weights move towards each other; local.c has the formula. */
void drove_pull_replicas_together(struct worker *worker);

/* The same mean for the optimiser's state, so that a checkpoint or a rollback can start from it. */
void drove_average_optimizer_states(const struct worker *worker);

#endif
