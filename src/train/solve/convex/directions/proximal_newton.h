/* Newton's direction where there is an L1 penalty. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_PROXIMAL_NEWTON_H
#define DROVE_TRAIN_SOLVE_CONVEX_PROXIMAL_NEWTON_H

#include "train/solve/convex/directions/hessian.h"

static inline size_t proximal_newton_scratch(const struct hessian_shape *shape)
{
    return (shape->order + 6) * shape->order;
}

/* The Hessian is formed and not factored. The gradient is of all but the L1 penalty. */
void drove_proximal_newton_direction(const struct hessian *hessian, const double *weights,
                                     const double *gradient, double *direction);

#endif
