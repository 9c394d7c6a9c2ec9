/* The logistic loss of one score, for a target of 0 or 1. */
#include "models/losses/elementary.h"
#include "models/losses/loss.h"

#include <math.h>

/* log(1 + exp(-margin)), in a form that cannot overflow. */
static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    const float sign = 2 * target - 1;
    const float margin = sign * scores[0];
    const float tail = expf(-fabsf(margin));

    (void)how;
    deltas[0] = -sign * (margin > 0 ? tail : 1) / (1 + tail);
    return logf(1 + tail) + (fabsf(margin) - margin) / 2;
}

ELEMENTWISE void compare_each(const struct scored_rows *given)
{
    const struct scored_rows rows = *given;

#pragma omp simd
    for (size_t i = 0; i < rows.count; i++) {
        const double sign = 2 * (double)rows.targets[i] - 1;
        const double margin = sign * rows.scores[i];
        const double tail = exponential(-fabs(margin));

        rows.losses[i] = (float)(log_one_plus(tail) + (fabs(margin) - margin) / 2);
        rows.deltas[i] = (float)(-sign * (margin > 0 ? tail : 1)) / (float)(1 + tail);
    }
}

COMPILE_PER_ISA(compare_each, const struct scored_rows *)

static void compare_rows(enum isa isa, const struct scored_rows *rows)
{
    static void (*const loops[ISA_COUNT])(const struct scored_rows *) = PER_ISA(compare_each);

    loops[isa](rows);
}

ELEMENTWISE void expand_rows(const struct expansion *given)
{
    const struct expansion rows = *given;

#pragma omp simd
    for (size_t i = 0; i < rows.count; i++) {
        const double sign = 2 * (double)rows.targets[i] - 1;
        const double margin = sign * rows.scores[i];
        const double tail = exponential(-fabs(margin));
        const double likelier = 1 / (1 + tail);

        rows.values[i] = log_one_plus(tail) + (fabs(margin) - margin) / 2;
        rows.slopes[i] = -sign * (margin > 0 ? tail : 1) * likelier;
        rows.curvatures[i] = tail * likelier * likelier;
    }
}

COMPILE_PER_ISA(expand_rows, const struct expansion *)

static void expand(enum isa isa, const struct expansion *rows)
{
    static void (*const expansions[ISA_COUNT])(const struct expansion *) = PER_ISA(expand_rows);

    expansions[isa](rows);
}

double drove_entropy_of_class(size_t outputs, double share)
{
    (void)outputs;
    return share > 0 ? -share * log(share) : 0;
}

const struct loss drove_logistic_loss = {
    .name = "logistic",
    .task = TASK_CLASSIFY,
    .gives_probabilities = true,
    .curvature = 0.25,
    .has_bounded_slope = true,
    .liblinear_type = "L2R_LR",
    .compare = compare,
    .compare_rows = compare_rows,
    .of_class = drove_entropy_of_class,
    .exact = {.expand = expand},
};
