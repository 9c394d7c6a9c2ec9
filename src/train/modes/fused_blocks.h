/* Hogwild! for a model that takes whole blocks of steps itself. A rating's step takes less time
 * than fetching it from a shuffled place, so the ratings are shuffled once, into a list, and each
 * epoch takes the list's blocks in a new order. */
#ifndef DROVE_TRAIN_MODES_FUSED_BLOCKS_H
#define DROVE_TRAIN_MODES_FUSED_BLOCKS_H

#include "train/step/async.h"

/* Room for the list, or NULL pointers if the run's steps are not those that the model fuses. */
struct rating_list drove_take_rating_list(const struct plan *plan, struct pool *pool);

/* Fills this worker's share of the list, if there is one. */
void drove_fill_rating_list(const struct worker *worker, const struct rating_list *list);

/* Takes all the steps of these positions. */
void drove_step_through_blocks(struct worker *worker, const struct rating_list *list,
                               struct range positions);

#endif
