/* Half the squared error. */
#include "models/losses/loss.h"

#include <math.h>

static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    (void)how;
    deltas[0] = scores[0] - target;
    return deltas[0] * deltas[0] / 2;
}

static void expand(enum isa isa, const struct expansion *rows)
{
    (void)isa;
#pragma omp simd
    for (size_t i = 0; i < rows->count; i++) {
        const double miss = rows->scores[i] - rows->targets[i];

        rows->values[i] = miss * miss / 2;
        rows->slopes[i] = miss;
        rows->curvatures[i] = 1;
    }
}

static struct kink kink(const struct comparison *how, size_t output, float target)
{
    (void)how;
    (void)output;
    return (struct kink){target, -INFINITY, INFINITY, .rounding = 1};
}

static double of_constant(const struct target_moments *targets)
{
    return variance_of(targets) / 2;
}

const struct loss drove_squared_loss = {
    .name = "squared",
    .task = TASK_REGRESS,
    .curvature = 1,
    .liblinear_type = "L2R_L2LOSS_SVR",
    .compare = compare,
    .of_constant = of_constant,
    .exact = {.expand = expand, .kink = kink},
};
