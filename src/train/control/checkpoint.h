/* Saving a run and going on from there. All of this is the leader's. Among ranks, only the first
 * touches the file. */
#ifndef DROVE_TRAIN_CONTROL_CHECKPOINT_H
#define DROVE_TRAIN_CONTROL_CHECKPOINT_H

#include "train/control/control.h"

/* Before the first epoch: resumes, if that was asked for. */
void drove_checkpoint_begin(struct control *control);

/* As an epoch begins: from here on, a signal has to wait for a save. */
void drove_checkpoint_hold(struct control *control);

/* Whether a long epoch should be broken off for a save. */
bool drove_checkpoint_is_due(const struct control *control);

/* Whenever the workers have left an epoch: saves if it is time, and ends an interrupted run. A
 * save that fails is a warning, and the next one is still tried. */
void drove_checkpoint_pause(struct control *control);

#endif
