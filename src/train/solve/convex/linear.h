/* A linear model as a convex problem. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_LINEAR_H
#define DROVE_TRAIN_SOLVE_CONVEX_LINEAR_H

#include "train/solve/convex/objective.h"
#include "train/solve/solver.h"

struct convex_problem drove_linear_problem(const struct solve_task *task);

/* Between the model's parameters and the member's part of a vector. */
void drove_read_linear_weights(const struct objective *objective, const struct model *model,
                               const float *parameters, double *vector);
void drove_write_linear_weights(const struct objective *objective, const struct model *model,
                                const double *vector, float *parameters);

#endif
