/* A layer's sums over all the rows of a batch that a team, and perhaps ranks, have shared. */
#ifndef DROVE_TRAIN_REDUCE_SURVEY_H
#define DROVE_TRAIN_REDUCE_SURVEY_H

#include "train/step/worker.h"

/* From now on the worker's pass makes its surveys together with the team. */
void drove_join_surveys(struct worker *worker);

#endif
