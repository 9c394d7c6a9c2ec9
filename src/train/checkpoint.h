/* Saving a run and going on from there. All of this is the leader's. Among ranks, only the first
 * touches the file. */
#ifndef DROVE_TRAIN_CHECKPOINT_H
#define DROVE_TRAIN_CHECKPOINT_H

#include "train/run.h"

/* Before the first epoch: resumes, if that was asked for. */
void drove_checkpoint_begin(struct run *run);

/* Whether a long epoch should be broken off for a save. */
bool drove_checkpoint_is_due(const struct run *run);

/* Whenever the workers have left an epoch: saves if it is time, and ends an interrupted run. */
void drove_checkpoint_pause(struct run *run);

#endif
