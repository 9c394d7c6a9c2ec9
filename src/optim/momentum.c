/* Heavy-ball momentum, as a bias-corrected moving average of gradients:
 *     m <- (1 - beta) g + beta m        w <- w - rate / (1 - beta^t) m
 * Without the correction the first steps would shrink by 1 - beta. */
#include "optim/optimizer.h"

ELEMENTWISE void apply(const struct span *span)
{
    const float beta = span->step->momentum;
    const float rate = span->step->rate * span->step->mean_correction;
    const float *gradient = span->gradient;
    float *mean = span->state[0];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        mean[i] = (1 - beta) * gradient[i] + beta * mean[i];
        weights[i] -= rate * mean[i];
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_momentum = {
    .name = "momentum",
    .state_per_weight = 1,
    .uses_momentum = true,
    .apply = PER_ISA(apply),
};
