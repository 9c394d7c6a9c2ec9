/* Tangents to the rows' losses whose sum does not depend on the intercept. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_BALANCE_H
#define DROVE_TRAIN_SOLVE_CONVEX_BALANCE_H

#include "train/solve/convex/objective.h"

/* Leaves slopes a in the objective, near those at `scores`, and returns a height h such that the
 * risk at any scores z is at least h + a'z. If the intercept is free, each output's slopes add up
 * to zero. */
double drove_balanced_tangents(struct objective *objective, const double *scores);

#endif
