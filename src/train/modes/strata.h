/* How sync mode factorises many ratings. */
#ifndef DROVE_TRAIN_MODES_STRATA_H
#define DROVE_TRAIN_MODES_STRATA_H

#include "train/modes/mode.h"

/* The mode of strata.c where it can do what is asked, and otherwise the one that was asked for. */
const struct mode *drove_prefer_strata(const struct problem *problem, const struct job *job);

#endif
