#ifndef DROVE_TRAIN_FINISH_H
#define DROVE_TRAIN_FINISH_H

#include "train/control/control.h"

/* A member's part in the full-batch passes. They start from the model's parameters, or from a
 * checkpoint, and unless they end with HALT_FAILED they leave the result there. */
void drove_run_finish(struct control *control, struct worker *worker);

/* After SGD alone: puts the gap in the report, if the model is one that has a proof. */
void drove_find_gap(struct control *control, struct worker *worker);

#endif
