/* Hot weights. Plain Hogwild! loses its speed to the few cache lines that every row writes. Each
 * worker therefore keeps the most frequent features' weights to itself, and merges its changes
 * after each chunk of K rows.
 *
 * W workers that all move a weight the same way would overshoot W-fold if their changes were
 * summed. So a change is divided by the number of workers that can be expected to share the weight:
 *
 *     1 + (W - 1) (1 - (1 - n_j / n)^K)
 */
#ifndef DROVE_TRAIN_HOT_H
#define DROVE_TRAIN_HOT_H

#include "train/async.h"

/* Decides which weights are hot, once the chunks' size is set. */
void drove_hot_arrange(struct run *run);

void drove_hot_equip(const struct run *run, struct worker *worker);

/* Starts from the shared weights, which no worker may be writing. */
void drove_hot_start(const struct run *run, struct worker *worker);

/* Races with the other workers' merges. */
void drove_hot_merge(const struct run *run, struct worker *worker);

#endif
