/* Half the Poisson deviance of a count y, whose mean is m = exp(score):  y log(y / m) - y + m */
#include "models/losses/loss.h"
#include "models/losses/target_scaling.h"

#include <math.h>

/* The terms nearly cancel for a large count, so they are always taken in double precision. */
static double half_deviance(double count, double score, double mean)
{
    const double loss = (count > 0 ? count * (log(count) - score) : 0) + (mean - count);

    return loss < 0 ? 0 : loss;
}

static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    const double mean = exp((double)scores[0]);

    (void)how;
    deltas[0] = (float)(mean - target);
    return (float)half_deviance(target, scores[0], mean);
}

/* A mean far below its count hardly bends, and Newton's step would overshoot without bound. Means
 * and counts have the same sum at the optimum, so there this floor changes little. */
#define LEAST_CURVATURE_PER_COUNT 0.01

static void expand(enum isa isa, const struct expansion *rows)
{
    (void)isa;
    for (size_t i = 0; i < rows->count; i++) {
        const double mean = exp(rows->scores[i]);

        rows->values[i] = half_deviance(rows->targets[i], rows->scores[i], mean);
        rows->slopes[i] = mean - rows->targets[i];
        rows->curvatures[i] = fmax(mean, LEAST_CURVATURE_PER_COUNT * rows->targets[i]);
    }
}

/* The curvature is the mean, which goes from 1 towards each row's count. */
static double largest_count(const struct view *view)
{
    double largest = 1;

    for (size_t position = 0; position < view->count; position++) {
        largest = fmax(largest, view_target(view, view_row(view, position)));
    }
    return largest;
}

/* At the mean, by Jensen's inequality. */
static double of_constant(const struct target_moments *targets)
{
    const double mean = targets->mean;

    return mean > 0 ? mean * log1p(variance_of(targets) / (mean * mean)) : 1;
}

/* Dividing counts by their mean only moves the intercept, and a score of 0 is then a fair guess. */
static struct data_units units(double shift, double scale)
{
    (void)shift;
    return (struct data_units){.of_loss = scale, .of_score = 1, .origin = log(scale)};
}

static const struct link_function logarithm = {.score_for = log, .value_for = exp};

const struct loss drove_poisson_loss = {
    .name = "poisson",
    .task = TASK_REGRESS,
    .needs_counts = true,
    .curvature = 1,
    .curvature_on = largest_count,
    .compare = compare,
    .of_constant = of_constant,
    .scale_targets = drove_scale_targets_by_mean,
    .units = units,
    .link = &logarithm,
    .exact = {.expand = expand},
};
