/* Going back when an automatic rate proves too high. After each epoch the weights are probed on a
 * few rows, and if they are sound the team takes a snapshot of them and of the optimiser's state.
 */
#ifndef DROVE_TRAIN_CONTROL_ROLLBACK_H
#define DROVE_TRAIN_CONTROL_ROLLBACK_H

#include "train/control/control.h"

/* Called by all members before the first epoch: chooses the probe's rows, and probes the start. */
void drove_prepare_probe(struct control *control, struct worker *worker);

/* Called by all members after an epoch. */
void drove_probe_weights(struct control *control, struct worker *worker);

/* For the leader: asks for a snapshot, if the weights just probed would do to go back to. */
void drove_snapshot_if_sound(struct control *control);

/* For the leader: lowers the rate, and asks for the snapshot to be restored. */
void drove_roll_back(struct control *control, size_t epoch);

/* Called by all members: does what the leader has asked for. */
void drove_take_or_restore_snapshot(struct control *control, struct worker *worker);

#endif
