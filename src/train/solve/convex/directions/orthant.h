/* Quasi-Newton directions where there is an L1 penalty. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_ORTHANT_H
#define DROVE_TRAIN_SOLVE_CONVEX_ORTHANT_H

#include "train/solve/convex/directions/diagonal.h"
#include "train/solve/lbfgs.h"

struct orthant_step {
    const struct diagonal *diagonal;
    const double *weights;
    const double *gradient; /* of all but the L1 penalty */
    int8_t *signs;          /* room, one for each weight */
    double *direction;
};

/* Up to a step of 1 along the direction, no weight changes its sign. */
void drove_orthant_direction(const struct orthant_step *step, const struct lbfgs *lbfgs);

#endif
