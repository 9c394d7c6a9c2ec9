/* The cross-entropy of a softmax over one score a class. */
#include "models/losses/elementary.h"
#include "models/losses/loss.h"

#include <math.h>

/* log(sum of exp(scores)) - scores[target], with the largest score taken out first. */
static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    const size_t outputs = how->outputs;
    float largest = scores[0];
    float total = 0;

    for (size_t k = 1; k < outputs; k++) {
        largest = scores[k] > largest ? scores[k] : largest;
    }
    for (size_t k = 0; k < outputs; k++) {
        deltas[k] = scores[k] - largest;
    }

    how->kernels->exp(outputs, deltas);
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

ELEMENTWISE void exponentiate_slopes(const struct expansion *rows)
{
    const size_t count = rows->count * rows->outputs;
    double *slopes = rows->slopes;

#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        slopes[i] = exponential(slopes[i]);
    }
}

COMPILE_PER_ISA(exponentiate_slopes, const struct expansion *)

/* Starts from exp(score - the largest score) in the slopes, and the target's shortfall from that
 * score in its value. The other classes are summed apart from the target, so that nothing cancels
 * when they are tiny. */
static void normalize(size_t outputs, size_t target, double *values, double *slopes,
                      double *curvatures)
{
    const double own = slopes[target];
    double others = 0;

    for (size_t k = 0; k < outputs; k++) {
        others += k == target ? 0 : slopes[k];
    }

    const double inverse_total = 1 / (own + others);

    for (size_t k = 0; k < outputs; k++) {
        slopes[k] *= inverse_total;
        curvatures[k] = slopes[k] * (1 - slopes[k]);
    }
    values[target] += log1p(others + (own - 1));
    slopes[target] = -others * inverse_total;
    curvatures[target] = own * others * inverse_total * inverse_total;
}

static void expand(enum isa isa, const struct expansion *rows)
{
    static void (*const exponentiate[ISA_COUNT])(const struct expansion *) =
        PER_ISA(exponentiate_slopes);
    const size_t outputs = rows->outputs;

    for (size_t i = 0, at = 0; i < rows->count; i++, at += outputs) {
        const double *scores = rows->scores + at;
        const size_t target = (size_t)rows->targets[i];
        double largest = scores[0];

        for (size_t k = 1; k < outputs; k++) {
            largest = scores[k] > largest ? scores[k] : largest;
        }
        for (size_t k = 0; k < outputs; k++) {
            rows->slopes[at + k] = scores[k] - largest;
            rows->values[at + k] = 0;
        }
        rows->values[at + target] = largest - scores[target];
    }

    exponentiate[isa](rows);
    for (size_t i = 0, at = 0; i < rows->count; i++, at += outputs) {
        normalize(outputs, (size_t)rows->targets[i], rows->values + at, rows->slopes + at,
                  rows->curvatures + at);
    }
}

static void probabilities(size_t outputs, float target, const double *slopes, double *p)
{
    for (size_t k = 0; k < outputs; k++) {
        p[k] = slopes[k] + (k == (size_t)target);
    }
}

const struct loss drove_softmax_loss = {
    .name = "logistic",
    .task = TASK_CLASSIFY,
    .gives_probabilities = true,
    .curvature = 0.5,
    .has_bounded_slope = true,
    .liblinear_type = "L2R_LR",
    .compare = compare,
    .of_class = drove_entropy_of_class,
    .exact = {.expand = expand, .probabilities = probabilities},
};
