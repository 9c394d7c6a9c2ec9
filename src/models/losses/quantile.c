/* The pinball loss for a quantile q: a score pays q for each unit that it is too low, and 1 - q for
 * each that it is too high. */
#include "models/losses/loss.h"
#include "models/losses/target_scaling.h"

#include <math.h>

/* Of the targets, that their scale covers. The rest may be outliers of any size. */
#define COVERED_SHARE 0.9

static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    const float miss = scores[0] - target;

    deltas[0] = miss == 0 ? 0 : (float)((miss > 0) - how->quantile);
    return deltas[0] * miss;
}

static struct kink kink(const struct comparison *how, size_t output, float target)
{
    (void)output;
    return (struct kink){target, -how->quantile, 1 - how->quantile, .rounding = 0};
}

/* At the mean, the loss is half the mean distance, whatever the quantile. */
static double of_constant(const struct target_moments *targets)
{
    return sqrt(variance_of(targets)) / 2;
}

static void scale_targets(struct scaling *scaling, const struct view *view,
                          const struct ranks *ranks)
{
    drove_scale_targets_by_distance(scaling, view, ranks, COVERED_SHARE);
}

static struct data_units units(double shift, double scale)
{
    return (struct data_units){.of_loss = scale, .of_score = scale, .origin = shift};
}

const struct loss drove_quantile_loss = {
    .name = "quantile",
    .task = TASK_REGRESS,
    .curvature = 1, /* a kink has none; this makes a step about as wide as the targets' spread */
    .has_bounded_slope = true,
    .liblinear_type = "L2R_L2LOSS_SVR",
    .compare = compare,
    .of_constant = of_constant,
    .scale_targets = scale_targets,
    .units = units,
    .exact = {.kink = kink},
};
