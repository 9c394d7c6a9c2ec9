/* Plain stochastic gradient descent:    w <- w - rate g */
#include "optim/optimizer.h"

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *gradient = span->gradient;
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        weights[i] -= rate * gradient[i];
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_sgd = {
    .name = "sgd",
    .state_per_weight = 0,
    .apply = PER_ISA(apply),
};
