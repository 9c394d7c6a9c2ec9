/* Warnings of data from which no option gets a good model. */
#ifndef DROVE_TRAIN_PLAN_DATA_CHECKS_H
#define DROVE_TRAIN_PLAN_DATA_CHECKS_H

#include "train/plan/problem.h"

/* All ranks call it together. */
void drove_check_data(const struct problem *problem, const struct job *job);

#endif
