/* What a run ends with: the weights that are kept, and the report. */
#ifndef DROVE_TRAIN_CONTROL_RESULT_H
#define DROVE_TRAIN_CONTROL_RESULT_H

#include "train/control/control.h"

/* Called by all members after the last epoch. Unless the run has failed, the model's parameters are
 * then the result. False if that is so bad that the run is rolled back instead. */
bool drove_conclude(struct control *control, struct worker *worker);

/* Once the team has left. */
void drove_fill_report(const struct control *control);

#endif
