#include "optim/update.h"

#include <math.h>
#include <string.h>

static struct span span_of(const struct update *update)
{
    return (struct span){
        .step = update->step,
        .count = update->count,
        .gradient = update->gradient,
        .weights = update->state.of[STATE_WEIGHTS],
        .state = {update->state.of[STATE_OPTIMIZER_0], update->state.of[STATE_OPTIMIZER_1],
                  update->state.of[STATE_GRADIENT_SUMS]},
        .divisors = update->divisors,
        .seen_sums = update->state.of[STATE_SEEN],
    };
}

/* Weight i moves at the step's rate over divisors[i]. */
static void find_divisors(const struct update *update)
{
    const float *curvature = update->state.of[STATE_CURVATURE];

    if (update->optimizer->find_divisors != NULL) {
        const struct span span = span_of(update);

        update->optimizer->find_divisors(&span, update->isa);
    } else if (curvature != NULL) {
        memcpy(update->divisors, curvature, update->count * sizeof *curvature);
    } else {
#pragma omp simd
        for (size_t i = 0; i < update->count; i++) {
            update->divisors[i] = 1;
        }
    }
}

ELEMENTWISE void add_l2(const struct update *update)
{
    const float scale = update->scale;
    const float l2 = update->penalty.l2;
    const float *weights = update->state.of[STATE_WEIGHTS];
    float *gradient = update->gradient;

#pragma omp simd
    for (size_t i = 0; i < update->count; i++) {
        gradient[i] = scale * gradient[i] + l2 * weights[i];
    }
}

/* A rare feature's share can be so large that one step would throw its weight past zero. It is cut
 * back to what just reaches zero, but never below the plain penalty, so a full batch is exact. */
ELEMENTWISE void add_shared_l2(const struct update *update)
{
    const float scale = update->scale;
    const float l2 = update->penalty.l2;
    const float inverse_rate = 1 / update->step->rate;
    const float *weights = update->state.of[STATE_WEIGHTS];
    const float *shares = update->shares;
    const float *divisors = update->divisors;
    float *gradient = update->gradient;

#pragma omp simd
    for (size_t i = 0; i < update->count; i++) {
        const float reaches_zero = divisors[i] * inverse_rate;
        const float most = reaches_zero > l2 ? reaches_zero : l2;
        const float wanted = l2 * shares[i];

        gradient[i] = scale * gradient[i] + (wanted < most ? wanted : most) * weights[i];
    }
}

COMPILE_PER_ISA(add_l2, const struct update *)
COMPILE_PER_ISA(add_shared_l2, const struct update *)

void drove_form_gradient(const struct update *update)
{
    static void (*const plain[ISA_COUNT])(const struct update *) = PER_ISA(add_l2);
    static void (*const shared[ISA_COUNT])(const struct update *) = PER_ISA(add_shared_l2);

    if (update->shares != NULL && update->penalty.l2 > 0) {
        find_divisors(update);
        shared[update->isa](update);
    } else {
        plain[update->isa](update);
    }
}

/* Takes back part of the step, and leaves the divisors that the weights have then moved by. */
static void damp(const struct update *update)
{
    float *weights = update->state.of[STATE_WEIGHTS];

#pragma omp simd
    for (size_t i = 0; i < update->count; i++) {
        const float divisor = update->divisors[i];

        update->divisors[i] = divisor + (1 / update->damping[i] - 1);
        weights[i] += (update->previous[i] - weights[i]) * (1 - divisor / update->divisors[i]);
    }
}

/* The cumulative L1 penalty of Tsuruoka, Tsujii and Ananiadou. Shrinkage that a weight at zero
 * could not take is kept, and absorbs later noise, so that the weight stays exactly zero. It is
 * kept before the divisor: an adaptive rate starts out huge, and a debt run up at that rate would
 * hold the weight at zero for ever. */
static void shrink(const struct update *update)
{
    const float charge = update->step->rate * update->penalty.l1;
    float *weights = update->state.of[STATE_WEIGHTS];
    float *owed_down = update->state.of[STATE_OWED_DOWN];
    float *owed_up = update->state.of[STATE_OWED_UP];

    for (size_t i = 0; i < update->count; i++) {
        const float share = update->shares != NULL ? update->shares[i] : 1;

        /* A weight at rest has no noise to absorb, and runs up no debt. */
        if (weights[i] == 0 && update->gradient[i] == 0) {
            continue;
        }

        const float divisor = update->divisors[i];
        const float down = (owed_down[i] + charge * share) / divisor;
        const float up = (owed_up[i] + charge * share) / divisor;
        const float falls = weights[i] < down ? weights[i] : down;
        const float rises = -weights[i] < up ? -weights[i] : up;
        const float change = weights[i] > 0 ? -falls : rises;

        weights[i] += change;
        owed_down[i] = (down + change) * divisor;
        owed_up[i] = (up - change) * divisor;
    }
}

ELEMENTWISE float decayed(float weight, float charge)
{
    return charge < 1 ? weight - charge * weight : 0;
}

/* Decoupled weight decay (Loshchilov and Hutter), which no adaptive rate rescales. */
ELEMENTWISE void decay(const struct update *update)
{
    const float charge = update->step->rate * update->penalty.decay;
    const float *shares = update->shares;
    float *weights = update->state.of[STATE_WEIGHTS];

    if (shares == NULL) {
#pragma omp simd
        for (size_t i = 0; i < update->count; i++) {
            weights[i] = decayed(weights[i], charge);
        }
    } else {
#pragma omp simd
        for (size_t i = 0; i < update->count; i++) {
            weights[i] = decayed(weights[i], charge * shares[i]);
        }
    }
}

COMPILE_PER_ISA(decay, const struct update *)

static void precondition(const struct update *update)
{
    const float *curvature = update->state.of[STATE_CURVATURE];

#pragma omp simd
    for (size_t i = 0; i < update->count; i++) {
        update->gradient[i] /= curvature[i];
    }
}

static void record_lag(const struct update *update)
{
    const float earlier_steps = (float)(update->step->number - 1);
    const float *weights = update->state.of[STATE_WEIGHTS];
    float *lag = update->state.of[STATE_LAG];

#pragma omp simd
    for (size_t i = 0; i < update->count; i++) {
        lag[i] += earlier_steps * (weights[i] - update->previous[i]);
    }
}

void drove_descend(const struct update *update)
{
    static void (*const decays[ISA_COUNT])(const struct update *) = PER_ISA(decay);
    const struct span span = span_of(update);
    const bool averages = update->state.of[STATE_LAG] != NULL;

    if (averages || update->damping != NULL) {
        memcpy(update->previous, span.weights, update->count * sizeof *span.weights);
    }
    if (update->state.of[STATE_CURVATURE] != NULL) {
        precondition(update);
    }
    if (update->penalty.decay > 0) {
        decays[update->isa](update);
    }

    update->optimizer->apply[update->isa](&span);

    if (update->damping != NULL || update->penalty.l1 > 0) {
        find_divisors(update);
    }
    if (update->damping != NULL) {
        damp(update);
    }
    if (update->penalty.l1 > 0) {
        shrink(update);
    }
    if (averages) {
        record_lag(update);
    }
}

void drove_average_iterates(const struct weight_state *state, struct range part, uint64_t steps,
                            float *mean)
{
    const float *weights = state->of[STATE_WEIGHTS];
    const float *lag = state->of[STATE_LAG];

    for (size_t i = part.first; i < part.first + part.count; i++) {
        mean[i] = weights[i] - (steps > 0 ? lag[i] / (float)steps : 0);
    }
}

double drove_penalize(struct penalty penalty, const float *weights, size_t count)
{
    double squares = 0;
    double sizes = 0;

    for (size_t i = 0; i < count; i++) {
        squares += (double)weights[i] * weights[i];
        sizes += fabsf(weights[i]);
    }
    return penalty.l2 * squares / 2 + penalty.l1 * sizes;
}
