/* The hinge loss of one score, or of each class against the rest. */
#include "models/losses/loss.h"

#include <math.h>

/* The sum of max(0, 1 - margin). A NaN score gives a NaN loss. */
static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    float total = 0;

    for (size_t k = 0; k < how->outputs; k++) {
        const float sign = is_own_class(how->outputs, k, target) ? 1 : -1;
        const float shortfall = 1 - sign * scores[k];

        deltas[k] = shortfall > 0 ? -sign : 0;
        total += shortfall <= 0 ? 0 : shortfall;
    }
    return total;
}

static struct kink kink(const struct comparison *how, size_t output, float target)
{
    return is_own_class(how->outputs, output, target) ? (struct kink){.at = 1, .left_slope = -1}
                                                      : (struct kink){.at = -1, .right_slope = 1};
}

static double of_class(size_t outputs, double share)
{
    return fmin(share, 1 - share) * (outputs == 1 ? 1 : 2);
}

const struct loss drove_hinge_loss = {
    .name = "hinge",
    .task = TASK_CLASSIFY,
    .curvature = 1, /* a kink has none; this makes a step about as wide as the margin */
    .has_bounded_slope = true,
    .liblinear_type = "L2R_L1LOSS_SVC_DUAL",
    .compare = compare,
    .of_class = of_class,
    .exact = {.kink = kink},
};
