/* Half the squared error. */
#include "models/losses/loss.h"

static float compare(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas)
{
    (void)kernels;
    (void)outputs;
    deltas[0] = scores[0] - target;
    return deltas[0] * deltas[0] / 2;
}

static double of_constant(const struct target_summary *targets)
{
    return (targets->mean_square - targets->mean * targets->mean) / 2;
}

const struct loss drove_squared_loss = {
    .curvature = 1,
    .liblinear_type = "L2R_L2LOSS_SVR",
    .compare = compare,
    .of_constant = of_constant,
};
