/* Saving a run and going on from there. All of this is the leader's. Among ranks, only the first
 * touches the file. */
#ifndef DROVE_TRAIN_CONTROL_CHECKPOINT_H
#define DROVE_TRAIN_CONTROL_CHECKPOINT_H

#include "train/control/control.h"

/* Before the first epoch or pass: refuses another run's checkpoint, and resumes one of SGD. */
void drove_checkpoint_begin(struct control *control);

/* As an epoch begins: from here on, a signal has to wait for a save. */
void drove_checkpoint_hold(struct control *control);

/* Whether a long epoch should be broken off for a save. */
bool drove_checkpoint_is_due(const struct control *control);

/* Whether enough work has been done since the last save to be worth another. */
bool drove_checkpoint_pays(const struct control *control);

/* Whenever the workers have left an epoch: saves if it is time, and ends an interrupted run. A
 * save that fails is a warning, and the next one is still tried. */
void drove_checkpoint_pause(struct control *control);

/* For finish_checkpoint.c. Saving returns false on the rank that tried and failed. Loading gives
 * every rank the values, or halts the run. */
bool drove_save_parts(struct control *control, const struct checkpoint_part *parts, size_t count);
bool drove_load_parts(struct control *control, const struct checkpoint_part *parts, size_t count);

/* After a save: ends an interrupted run, and warns if the save has failed. */
void drove_heed_halt(struct control *control, bool saved, bool is_last);

#endif
