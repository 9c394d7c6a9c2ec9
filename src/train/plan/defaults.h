/* Whatever the user left open, chosen from the model's recipe and the data. Nothing here depends on
 * the machine. */
#ifndef DROVE_TRAIN_PLAN_DEFAULTS_H
#define DROVE_TRAIN_PLAN_DEFAULTS_H

#include "train/plan/problem.h"

/* The problem has its scaled rows, their profile and a started model. */
bool drove_choose_defaults(struct problem *problem, const struct job *job, drove_error *error);

/* The rate that --lr auto stands for. Every rank gets the same. */
bool drove_choose_rate(const struct problem *problem, const struct ranks *ranks, double *rate,
                       drove_error *error);

#endif
