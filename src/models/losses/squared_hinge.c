/* max(0, 1 - margin)^2, of one score or of each class against the rest. */
#include "models/losses/loss.h"

#include <math.h>

/* A NaN score gives a NaN loss. */
static float compare(const struct comparison *how, const float *scores, float target, float *deltas)
{
    float total = 0;

    for (size_t k = 0; k < how->outputs; k++) {
        const float sign = is_own_class(how->outputs, k, target) ? 1 : -1;
        const float margin = sign * scores[k];
        const float shortfall = margin >= 1 ? 0 : 1 - margin;

        deltas[k] = -2 * sign * shortfall;
        total += shortfall * shortfall;
    }
    return total;
}

static void expand(enum isa isa, const struct expansion *rows)
{
    (void)isa;
    for (size_t row = 0, i = 0; row < rows->count; row++) {
        for (size_t k = 0; k < rows->outputs; k++, i++) {
            const double sign = is_own_class(rows->outputs, k, rows->targets[row]) ? 1 : -1;
            const double margin = sign * rows->scores[i];
            const double shortfall = margin >= 1 ? 0 : 1 - margin;

            rows->values[i] = shortfall * shortfall;
            rows->slopes[i] = -2 * sign * shortfall;
            rows->curvatures[i] = margin >= 1 ? 0 : 2;
        }
    }
}

static struct kink kink(const struct comparison *how, size_t output, float target)
{
    return is_own_class(how->outputs, output, target)
               ? (struct kink){.at = 1, .left_slope = -INFINITY, .rounding = 0.5}
               : (struct kink){.at = -1, .right_slope = INFINITY, .rounding = 0.5};
}

/* At the score 2 share - 1. */
static double of_class(size_t outputs, double share)
{
    return share * (1 - share) * (outputs == 1 ? 2 : 4);
}

const struct loss drove_squared_hinge_loss = {
    .name = "squared-hinge",
    .task = TASK_CLASSIFY,
    .curvature = 2,
    .liblinear_type = "L2R_L2LOSS_SVC",
    .compare = compare,
    .of_class = of_class,
    .exact = {.expand = expand, .kink = kink},
};
