#ifndef DROVE_TRAIN_EPOCHS_H
#define DROVE_TRAIN_EPOCHS_H

#include "train/control/control.h"

/* A member's whole part in a run. Unless that ends with HALT_FAILED, the model's parameters are the
 * result. */
void drove_run_epochs(struct control *control, struct worker *worker);

#endif
