/* A checkpoint from between two full-batch passes. All of this is the leader's. */
#ifndef DROVE_TRAIN_CONTROL_FINISH_CHECKPOINT_H
#define DROVE_TRAIN_CONTROL_FINISH_CHECKPOINT_H

#include "train/control/control.h"

/* Saves, if there is a path, and ends an interrupted run. The model's parameters are up to date. */
void drove_save_finish(struct control *control);

/* Fills the solver's first state, or failing that the model's parameters. */
void drove_resume_finish(struct control *control);

#endif
