/* Any number of workers on one thread, repeatably. They take turns: each applies the gradient that
 * it found in its last turn, and finds the next. So every other worker writes between a step's read
 * and its write, which is the staleness that a real team has when all its cores are equally fast.
 */
#ifndef DROVE_TRAIN_MODES_SIMULATE_H
#define DROVE_TRAIN_MODES_SIMULATE_H

#include "train/step/async.h"

/* Runs until no worker has a batch left. A worker whose chunk is used up calls `next_chunk`, unless
 * that is NULL. */
void drove_take_turns_to(const struct worker *leader, void (*apply)(struct worker *worker),
                         void (*next_chunk)(struct worker *worker));

/* The same, where to apply a gradient is to update the worker's weights. */
static inline void drove_take_turns(const struct worker *leader,
                                    void (*next_chunk)(struct worker *worker))
{
    drove_take_turns_to(leader, drove_apply_update, next_chunk);
}

#endif
