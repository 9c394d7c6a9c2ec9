/* The logistic loss of one score, for a target of 0 or 1. */
#include "models/losses/loss.h"

#include <math.h>

/* log(1 + exp(-margin)), in a form that cannot overflow. */
static float compare(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas)
{
    const float sign = 2 * target - 1;
    const float margin = sign * scores[0];
    const float tail = expf(-fabsf(margin));

    (void)kernels;
    (void)outputs;
    deltas[0] = -sign * (margin > 0 ? tail : 1) / (1 + tail);
    return logf(1 + tail) + (fabsf(margin) - margin) / 2;
}

static double of_constant(const struct target_summary *targets)
{
    return log((double)targets->classes);
}

const struct loss drove_logistic_loss = {
    .curvature = 0.25,
    .has_bounded_slope = true,
    .liblinear_type = "L2R_LR",
    .compare = compare,
    .of_constant = of_constant,
};
