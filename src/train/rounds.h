/* An asynchronous epoch cut into rounds of --period steps a worker, between which all stand still
 * and weights are averaged: in local mode, and in any of them across ranks. */
#ifndef DROVE_TRAIN_ROUNDS_H
#define DROVE_TRAIN_ROUNDS_H

#include "train/async.h"

/* Sets the run's round_rows, and returns the most of them that can be this rank's. */
size_t drove_arrange_rounds(struct run *run);

/* Called by all members. So is `run_round`, with this rank's positions; it ends with a barrier,
 * after which the shared weights hold what this rank has learnt. */
void drove_run_rounds(struct run *run, struct worker *worker,
                      void (*run_round)(struct run *run, struct worker *worker, struct range own));

#endif
