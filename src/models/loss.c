#include "models/loss.h"

#include <math.h>

/* log(1 + exp(-margin)), in a form that cannot overflow. */
static float logistic(const struct kernels *kernels, size_t outputs, const float *scores,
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

/* log(sum of exp(scores)) - scores[target], with the largest score taken out first. */
static float softmax(const struct kernels *kernels, size_t outputs, const float *scores,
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

/* The sum of max(0, 1 - margin). A NaN score gives a NaN loss. */
static float hinge(const struct kernels *kernels, size_t outputs, const float *scores, float target,
                   float *deltas)
{
    const size_t first_class = outputs == 1 ? 1 : 0;
    float total = 0;

    (void)kernels;
    for (size_t k = 0; k < outputs; k++) {
        const float sign = first_class + k == (size_t)target ? 1 : -1;
        const float shortfall = 1 - sign * scores[k];

        deltas[k] = shortfall > 0 ? -sign : 0;
        total += shortfall <= 0 ? 0 : shortfall;
    }
    return total;
}

static float squared(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas)
{
    (void)kernels;
    (void)outputs;
    deltas[0] = scores[0] - target;
    return deltas[0] * deltas[0] / 2;
}

const struct loss drove_logistic_loss = {.curvature = 0.25, .compare = logistic};
const struct loss drove_softmax_loss = {.curvature = 0.5, .compare = softmax};
const struct loss drove_squared_loss = {.curvature = 1, .compare = squared};

/* A kink has no curvature; 1 makes a step about as wide as the margin. */
const struct loss drove_hinge_loss = {.curvature = 1, .compare = hinge};
