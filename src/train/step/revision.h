/* What an optimiser that revises late steps needs of a race (see optim/adarevision.c): a worker
 * remembers each weight's summed gradients as it reads, and updates each weight atomically. */
#ifndef DROVE_TRAIN_STEP_REVISION_H
#define DROVE_TRAIN_STEP_REVISION_H

#include "train/step/update.h"

static inline bool revises(const struct plan *plan)
{
    return plan->settings.steps.optimizer->revises && plan->total_workers > 1;
}

/* Gives the updater its STATE_SEEN, from the worker's pool. */
void drove_take_seen_sums(struct worker *worker, struct updater *updater);

/* For every weight that a step on these rows will touch. */
void drove_remember_sums(struct worker *worker, const uint32_t *rows, size_t count);

/* A lock for each tile and for each row of the embedding, in the pool. */
atomic_bool *drove_take_weight_locks(const struct plan *plan, struct pool *pool);

/* As drove_apply_gradient, for a whole slice. */
void drove_apply_atomically(struct worker *worker, const struct gradient_slice *slice,
                            atomic_bool *locks);

#endif
