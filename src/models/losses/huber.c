/* Huber's loss of a residual r: r^2 / 2 up to a size of 1, and |r| - 1/2 beyond. Targets are scaled
 * by their median absolute deviation, which makes that the threshold in the data's units. */
#include "models/losses/loss.h"
#include "models/losses/target_scaling.h"

#include <math.h>

/* A NaN stays one. */
static double clip(double miss)
{
    return fabs(miss) > 1 ? copysign(1, miss) : miss;
}

static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    const float miss = scores[0] - target;

    (void)how;
    deltas[0] = (float)clip(miss);
    return deltas[0] * (miss - deltas[0] / 2);
}

/* Beyond the threshold the loss is straight, and Newton's step would be endless if all rows were
 * there. They get a little of the curvature 1 / |r|, that of the parabola which bounds the loss. */
static void expand(enum isa isa, const struct expansion *rows)
{
    const double caution = 0.01;

    (void)isa;
#pragma omp simd
    for (size_t i = 0; i < rows->count; i++) {
        const double miss = rows->scores[i] - rows->targets[i];
        const double slope = clip(miss);

        rows->values[i] = slope * (miss - slope / 2);
        rows->slopes[i] = slope;
        rows->curvatures[i] = fabs(miss) > 1 ? caution / fabs(miss) : 1;
    }
}

static struct kink kink(const struct comparison *how, size_t output, float target)
{
    (void)how;
    (void)output;
    return (struct kink){target, -1, 1, .rounding = 1};
}

static double of_constant(const struct target_moments *targets)
{
    return fmin(variance_of(targets) / 2, sqrt(variance_of(targets)));
}

static void scale_targets(struct scaling *scaling, const struct view *view,
                          const struct ranks *ranks)
{
    drove_scale_targets_by_distance(scaling, view, ranks, 0.5);
}

const struct loss drove_huber_loss = {
    .name = "huber",
    .task = TASK_REGRESS,
    .curvature = 1,
    .has_bounded_slope = true,
    .liblinear_type = "L2R_L2LOSS_SVR",
    .compare = compare,
    .of_constant = of_constant,
    .scale_targets = scale_targets,
    .exact = {.expand = expand, .kink = kink},
};
