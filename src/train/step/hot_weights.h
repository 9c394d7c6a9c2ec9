/* Hot weights. Plain Hogwild! loses its speed to the few cache lines that every row writes. Each
 * worker therefore keeps the most frequent features' weights to itself, and merges its changes
 * after each chunk of K rows.
 *
 * W workers that all move a weight the same way would overshoot W-fold if their changes were
 * summed. So a change is divided by the number of workers that can be expected to share the weight:
 *
 *     1 + (W - 1) (1 - (1 - n_j / n)^K)
 */
#ifndef DROVE_TRAIN_STEP_HOT_WEIGHTS_H
#define DROVE_TRAIN_STEP_HOT_WEIGHTS_H

#include "train/step/async.h"

/* Decides which weights are hot, once the chunks' size is set. */
void drove_choose_hot_weights(struct plan *plan);

/* For each hot weight, the share of a worker's change that counts. In the pool. */
float *drove_find_merge_shares(const struct plan *plan, struct pool *pool);

void drove_hot_weights_init(struct worker *worker);

/* Starts from the shared weights, which no worker may be writing. */
void drove_fetch_hot_weights(struct worker *worker);

/* Races with the other workers' merges. */
void drove_merge_hot_weights(struct worker *worker, const float *shares);

#endif
