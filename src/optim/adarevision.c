/* AdaptiveRevision (McMahan and Streeter, 2014): AdaGrad for gradients that arrive late.
 *
 * G sums a weight's gradients, so b = G - G_seen is what other workers have applied since g was
 * found. Where g agrees with b, they have all answered the same error, and overshoot together. The
 * rate then falls as if g and b had been one step, and b is taken again at that lower rate:
 *
 *     z <- z + g^2 + 2 g b        y <- max(y, z)        new = rate / sqrt(y)
 *     w <- w - new g + (old - new) b                    G <- G + g
 *
 * z and y start at 1, and are stored less that. With no delay, this is AdaGrad started at 1. */
#include "optim/optimizer.h"

#include <math.h>

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *gradient = span->gradient;
    float *largest = span->state[0];
    float *squares = span->state[1];
    float *sums = span->state[2];
    const float *seen = span->seen_sums != NULL ? span->seen_sums : sums;
    float *weights = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        const float missed = sums[i] - seen[i];
        const float old_rate = rate / sqrtf(1 + largest[i]);

        squares[i] += gradient[i] * (gradient[i] + 2 * missed);
        largest[i] = squares[i] > largest[i] ? squares[i] : largest[i];

        const float new_rate = rate / sqrtf(1 + largest[i]);

        weights[i] += (old_rate - new_rate) * missed - new_rate * gradient[i];
        sums[i] += gradient[i];
    }
}

COMPILE_PER_ISA(apply, const struct span *)

static void find_divisors(const struct span *span, enum isa isa)
{
    (void)isa;
#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        span->divisors[i] = sqrtf(1 + span->state[0][i]);
    }
}

const struct optimizer drove_adarevision = {
    .name = "adarevision",
    .state_per_weight = 3,
    .revises = true,
    .linear_rate = 0.5,
    .network_rate = 0.25,
    .apply = PER_ISA(apply),
    .find_divisors = find_divisors,
};
