/* The objective of any model on all rows, and its gradient, by the model's own passes. */
#ifndef DROVE_TRAIN_SOLVE_FULL_GRADIENT_H
#define DROVE_TRAIN_SOLVE_FULL_GRADIENT_H

#include "train/solve/algebra/vectors.h"
#include "train/solve/solver.h"

/* Each member has a copy. Vectors are laid out as the model's parameters. */
struct full_gradient {
    const struct solve_task *task;
    struct crew crew;
    struct space space;
    drove_error *error;

    float *parameters;  /* at which it is evaluated */
    struct blocks rows; /* each block has a gradient of its own, and those are added in order */
    float *block_sums;  /* [blocks x size] */
};

struct full_value {
    double loss;
    double objective;
};

size_t drove_gradient_blocks(const struct solve_task *task);

void drove_full_gradient_take(struct full_gradient *full, const struct solve_task *task,
                              const struct crew *crew, struct pool *pool);

/* At `weights + step * direction`, rounded to floats. */
struct full_value drove_full_gradient(struct full_gradient *full, const double *weights,
                                      double step, const double *direction, double *gradient);

#endif
