/* Nadam: Adam with Nesterov's look ahead. With m and s as in adam.c,
 *     w <- w - rate (((1 - beta) g + beta m) / (1 - beta^t)) / (sqrt(s / (1 - 0.999^t)) + epsilon)
 */
#include "optim/optimizer.h"

#include <math.h>

#define DECAY 0.999

ELEMENTWISE void apply(const struct span *span)
{
    const float beta = span->step->momentum;
    const float rate = span->step->rate * span->step->mean_correction;
    const float correction = span->step->square_correction;
    const float bound = squares_bound(beta, (float)DECAY);
    const float *gradient = span->gradient;
    float *squares = span->state[0];
    float *mean = span->state[1];
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        const float fresh = (1 - beta) * gradient[i];

        mean[i] = fresh + beta * mean[i];

        const float average =
            squares[i] + (float)(1 - DECAY) * (gradient[i] * gradient[i] - squares[i]);
        const float least = bound * mean[i] * mean[i];

        squares[i] = average < least ? least : average;
        weights[i] -=
            rate * (fresh + beta * mean[i]) / (sqrtf(squares[i] * correction) + OPTIMIZER_EPSILON);
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_nadam = {
    .name = "nadam",
    .state_per_weight = 2,
    .uses_momentum = true,
    .square_decay = DECAY,
    .linear_rate = 0.03,
    .network_rate = 0.003,
    .apply = PER_ISA(apply),
    .find_divisors = drove_root_of_squares,
};
