/* The leader's verdict on a finished epoch: plateaus, early stopping and the target loss. */
#ifndef DROVE_TRAIN_CONTROL_STOPPING_H
#define DROVE_TRAIN_CONTROL_STOPPING_H

#include "train/control/control.h"

/* The monitor's progress has whatever the team measured. */
void drove_judge_epoch(struct control *control);

#endif
