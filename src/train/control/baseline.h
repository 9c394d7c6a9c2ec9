/* The loss of having learnt nothing, by which other losses are judged. Targets are scaled. */
#ifndef DROVE_TRAIN_CONTROL_BASELINE_H
#define DROVE_TRAIN_CONTROL_BASELINE_H

#include "train/control/control.h"

/* The baseline is at least the loss of the starting weights. */
double drove_find_baseline(const struct plan *plan, double starting_loss);

/* The loss of the best constant score, as `eval` reports it, or 0 for a model without targets. */
double drove_loss_of_constant(const struct plan *plan);

/* Whether a loss is at most so many times the baseline. */
bool drove_is_near_baseline(const struct control *control, double loss, double times);

#endif
