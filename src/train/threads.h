/* What --threads auto stands for. */
#ifndef DROVE_TRAIN_THREADS_H
#define DROVE_TRAIN_THREADS_H

#include "train/problem.h"

/* A rough guess at one step's time on one core, from its arithmetic. */
double drove_step_seconds(const struct problem *problem);

/* As many of `cores` as the steps can keep busy. */
size_t drove_choose_threads(const struct problem *problem, size_t cores,
                            const struct warnings *warnings);

#endif
