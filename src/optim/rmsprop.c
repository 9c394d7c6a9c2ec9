/* RMSProp: AdaGrad that forgets.
 *     s <- 0.1 g^2 + 0.9 s        w <- w - rate g / (sqrt(s) + epsilon) */
#include "optim/optimizer.h"

#include <math.h>

#define DECAY 0.9F

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *gradient = span->gradient;
    float *squares = span->state[0];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        squares[i] = (1 - DECAY) * gradient[i] * gradient[i] + DECAY * squares[i];
        weights[i] -= rate * gradient[i] / (sqrtf(squares[i]) + OPTIMIZER_EPSILON);
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_rmsprop = {
    .name = "rmsprop",
    .state_per_weight = 1,
    .linear_rate = 0.02,
    .network_rate = 0.002,
    .apply = PER_ISA(apply),
    .find_divisors = drove_root_of_squares,
};
