/* The leader's book-keeping, each done while the other workers stand still. */
#ifndef DROVE_TRAIN_CONTROL_BOOKKEEPING_H
#define DROVE_TRAIN_CONTROL_BOOKKEEPING_H

#include "train/control/control.h"

/* Sets the training state for a new run, or reads it from the checkpoint. */
void drove_begin_run(struct control *control);

/* Tells the workers which epoch to take up, and where. */
void drove_begin_epoch(struct control *control);

/* Notes how far they came, and collects their tallies. */
void drove_end_epoch(struct control *control);

#endif
