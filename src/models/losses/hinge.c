/* The hinge loss of one score, or of each class against the rest. */
#include "models/losses/loss.h"

/* The sum of max(0, 1 - margin). A NaN score gives a NaN loss. */
static float compare(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas)
{
    const size_t first_class = outputs == 1 ? 1 : 0;
    float total = 0;

    (void)kernels;
    for (size_t k = 0; k < outputs; k++) {
        const float sign = first_class + k == (size_t)target ? 1 : -1;
        const float shortfall = 1 - sign * scores[k];

        deltas[k] = shortfall > 0 ? -sign : 0;
        total += shortfall <= 0 ? 0 : shortfall;
    }
    return total;
}

static struct kink kink(size_t outputs, size_t output, float target)
{
    const bool is_own_class = (outputs == 1 ? 1 : output) == (size_t)target;

    return is_own_class ? (struct kink){.at = 1, .left_slope = -1}
                        : (struct kink){.at = -1, .right_slope = 1};
}

static double of_constant(const struct target_summary *targets)
{
    return (double)targets->outputs;
}

const struct loss drove_hinge_loss = {
    .curvature = 1, /* a kink has none; this makes a step about as wide as the margin */
    .has_bounded_slope = true,
    .liblinear_type = "L2R_L1LOSS_SVC_DUAL",
    .compare = compare,
    .of_constant = of_constant,
    .exact = {.kink = kink},
};
