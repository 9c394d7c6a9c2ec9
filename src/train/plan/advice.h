/* Warnings about runs that are valid, but unlikely to be what the user wants. */
#ifndef DROVE_TRAIN_PLAN_ADVICE_H
#define DROVE_TRAIN_PLAN_ADVICE_H

#include "train/plan/problem.h"

/* For a problem whose defaults are chosen. It looks only at this rank's rows. */
void drove_advise(const struct problem *problem, const struct job *job);

/* Its part for a network, on a CPU whose products are `gain` times as fast in bfloat16. */
void drove_advise_on_precision(const struct problem *problem, double gain,
                               const struct warnings *warnings);

#endif
