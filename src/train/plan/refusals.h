/* Options that do not go together. What cannot work is refused with the reason, and what would
 * merely do nothing gets a warning. */
#ifndef DROVE_TRAIN_PLAN_REFUSALS_H
#define DROVE_TRAIN_PLAN_REFUSALS_H

#include "train/plan/problem.h"

/* The problem has its rows and its model. */
bool drove_check_combinations(const struct problem *problem, const struct job *job,
                              drove_error *error);

#endif
