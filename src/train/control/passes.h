/* The leader's part in the full-batch passes. To the observer a pass is one more epoch. */
#ifndef DROVE_TRAIN_CONTROL_PASSES_H
#define DROVE_TRAIN_CONTROL_PASSES_H

#include "train/control/control.h"

/* Takes the solver's memory, and fills it from the checkpoint if that is of the finish. */
void drove_begin_finish(struct control *control);

/* Once the solver has its starting point. */
void drove_announce_finish(struct control *control);

/* After a pass: before the validation rows are scored, and then. */
void drove_end_pass(struct control *control);
void drove_judge_pass(struct control *control);

/* Puts the concluded solver's standing in the report. */
void drove_report_finish(struct control *control);

#endif
