/* Hot weights. Plain Hogwild! loses its speed to the few cache lines that every row writes. Each
 * worker therefore keeps the most frequent features' weights to itself, and merges its changes
 * after each chunk of rows.
 *
 * If a chunk takes a weight the part f of the way to where it belongs, W workers' changes would
 * together overshoot, unless each is divided by
 *
 *     1 + (W - 1) f
 *
 * f is at most the chance that the chunk touches the weight. For K steps of plain descent it is
 * also at most about x / (1 + x), where x = K r H_j, with r and H as in delay.h. */
#ifndef DROVE_TRAIN_STEP_HOT_WEIGHTS_H
#define DROVE_TRAIN_STEP_HOT_WEIGHTS_H

#include "models/recipe.h"
#include "train/step/async.h"

/* What the workers' merges share. */
struct merging {
    const float *shares; /* for each hot weight, how much of a worker's change counts */
    atomic_bool *locks;  /* one for each piece of them, a cache line apart */
};

/* Decides which weights are hot, once the chunks' size is set. */
void drove_choose_hot_weights(struct plan *plan);

/* In the pool. The bound is drove_find_step_bound's. */
struct merging drove_prepare_merging(const struct plan *plan, struct curvature_bound bound,
                                     struct pool *pool);

void drove_hot_weights_init(struct worker *worker);

/* Starts from the shared weights, which no worker may be writing. */
void drove_fetch_hot_weights(struct worker *worker);

/* Each piece is merged under its lock: a lost step is only noise, but a lost merge is a chunk's. */
void drove_merge_hot_weights(struct worker *worker, const struct merging *merging);

#endif
