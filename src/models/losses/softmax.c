/* The cross-entropy of a softmax over one score a class. */
#include "models/losses/loss.h"

#include <math.h>

/* log(sum of exp(scores)) - scores[target], with the largest score taken out first. */
static float compare(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas)
{
    float largest = scores[0];
    float total = 0;

    for (size_t k = 1; k < outputs; k++) {
        largest = scores[k] > largest ? scores[k] : largest;
    }
    for (size_t k = 0; k < outputs; k++) {
        deltas[k] = scores[k] - largest;
    }

    kernels->exp(outputs, deltas);
    for (size_t k = 0; k < outputs; k++) {
        total += deltas[k];
    }

    const float inverse_total = 1 / total;

    for (size_t k = 0; k < outputs; k++) {
        deltas[k] *= inverse_total;
    }
    deltas[(size_t)target] -= 1;
    return logf(total) + (largest - scores[(size_t)target]);
}

static double of_constant(const struct target_summary *targets)
{
    return log((double)targets->classes);
}

const struct loss drove_softmax_loss = {
    .curvature = 0.5,
    .has_bounded_slope = true,
    .liblinear_type = "L2R_LR",
    .compare = compare,
    .of_constant = of_constant,
};
