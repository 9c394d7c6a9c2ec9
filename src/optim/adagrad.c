/* AdaGrad: a weight that has seen little gradient takes larger steps.
 *     s <- s + g^2        w <- w - rate g / (sqrt(s) + epsilon) */
#include "optim/optimizer.h"

#include <math.h>

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *gradient = span->gradient;
    float *squares = span->state[0];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        squares[i] += gradient[i] * gradient[i];
        weights[i] -= rate * gradient[i] / (sqrtf(squares[i]) + OPTIMIZER_EPSILON);
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_adagrad = {
    .name = "adagrad",
    .state_per_weight = 1,
    .linear_rate = 0.5,
    .network_rate = 0.03,
    .apply = PER_ISA(apply),
    .find_divisors = drove_root_of_squares,
};
