/* Some twenty times a second the leader polls the monitor, which tells the observer how far the run
 * has come, takes any steering, and decides whether to halt. All of this is the leader's. */
#ifndef DROVE_TRAIN_CONTROL_MONITOR_H
#define DROVE_TRAIN_CONTROL_MONITOR_H

#include "train/control/control.h"

/* As the workers take up an epoch, and as they leave it. */
void drove_monitor_begin_epoch(struct control *control);
void drove_monitor_end_epoch(struct control *control);

/* The completed epochs, with nothing measured. */
struct progress drove_blank_progress(const struct control *control);

/* After an epoch whose figures are in the monitor's progress. */
void drove_report_epoch(struct control *control);

#endif
