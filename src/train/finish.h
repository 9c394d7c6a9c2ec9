#ifndef DROVE_TRAIN_FINISH_H
#define DROVE_TRAIN_FINISH_H

#include "train/control/control.h"

/* A member's part in the full-batch passes. They start from the model's parameters, or from a
 * checkpoint, and unless they end with HALT_FAILED they leave the result there. */
void drove_run_finish(struct control *control, struct worker *worker);

/* For a convex model that SGD has left short of the optimum: puts its gap in the report. */
void drove_find_gap(struct control *control, struct worker *worker);

#endif
