/* Nesterov's momentum: step along what the average would be if the same gradient came again.
 *     m <- (1 - beta) g + beta m
 *     w <- w - rate / (1 - beta^(t + 1)) ((1 - beta) g + beta m) */
#include "optim/optimizer.h"

ELEMENTWISE void apply(const struct span *span)
{
    const float beta = span->step->momentum;
    const float rate = span->step->rate / (1 - beta + beta / span->step->mean_correction);
    const float *gradient = span->gradient;
    float *mean = span->state[0];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        const float fresh = (1 - beta) * gradient[i];

        mean[i] = fresh + beta * mean[i];
        weights[i] -= rate * (fresh + beta * mean[i]);
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_nesterov = {
    .name = "nesterov",
    .state_per_weight = 1,
    .uses_momentum = true,
    .apply = PER_ISA(apply),
};
