/* AdaDelta: a step takes its size from the steps before it, so a rate of 1 is the usual one.
 *     s <- 0.1 g^2 + 0.9 s        d = g sqrt(u + epsilon) / sqrt(s + epsilon)
 *     u <- 0.1 d^2 + 0.9 u        w <- w - rate d */
#include "optim/optimizer.h"

#include <math.h>

#define DECAY 0.9F
#define EPSILON 1e-6F

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *gradient = span->gradient;
    float *squares = span->state[0];
    float *square_steps = span->state[1];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        squares[i] = (1 - DECAY) * gradient[i] * gradient[i] + DECAY * squares[i];

        const float step =
            gradient[i] * sqrtf((square_steps[i] + EPSILON) / (squares[i] + EPSILON));

        square_steps[i] = (1 - DECAY) * step * step + DECAY * square_steps[i];
        weights[i] -= rate * step;
    }
}

COMPILE_PER_ISA(apply, const struct span *)

static void find_divisors(const struct span *span, enum isa isa)
{
    (void)isa;
#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        span->divisors[i] = sqrtf((span->state[0][i] + EPSILON) / (span->state[1][i] + EPSILON));
    }
}

const struct optimizer drove_adadelta = {
    .name = "adadelta",
    .state_per_weight = 2,
    .linear_rate = 4,
    .network_rate = 2,
    .apply = PER_ISA(apply),
    .find_divisors = find_divisors,
};
