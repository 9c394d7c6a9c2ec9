/* For a model that takes whole blocks of steps itself. A rating's step takes less time than
 * fetching it from a shuffled place, so the ratings are shuffled once, into a list, and each epoch
 * of Hogwild! takes the list's blocks in a new order. */
#ifndef DROVE_TRAIN_MODES_FUSED_BLOCKS_H
#define DROVE_TRAIN_MODES_FUSED_BLOCKS_H

#include "train/step/async.h"

/* Whether the model takes whole blocks of the steps that these settings ask for. */
bool drove_can_step_in_blocks(const struct problem *problem, const struct train_settings *settings);

/* Takes a step for each of these places, at the present step's rate. */
void drove_step_block(struct worker *worker, const struct rating_list *list, struct range places);

/* Room for the list, or NULL pointers if the run's steps are not those that the model fuses. */
struct rating_list drove_take_rating_list(const struct plan *plan, struct pool *pool);

/* Fills this worker's share of the list, if there is one. */
void drove_fill_rating_list(const struct worker *worker, const struct rating_list *list);

/* Takes all the steps of these positions. */
void drove_step_through_blocks(struct worker *worker, const struct rating_list *list,
                               struct range positions);

#endif
