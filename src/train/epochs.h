#ifndef DROVE_TRAIN_EPOCHS_H
#define DROVE_TRAIN_EPOCHS_H

#include "train/run.h"

/* A member's whole part in a run. Unless that ends with HALT_FAILED, the model's parameters are the
 * result, and the report has its objective and validation figures. */
void drove_run_epochs(struct run *run, struct worker *worker);

#endif
