/* With u the distance of a score from the kink, the loss is the largest of its tangents a u, for
 * slopes a between the left one and the right one. Charging for a slope's distance from a guess m,
 * the row's multiplier, rounds the kink off:
 *
 *     smoothed(u) = max over a of  a u - smoothing/2 (a - m)^2       a = clip(m + u / smoothing)
 *
 * A round minimises the smoothed objective for a while, and then takes each row's slope as its next
 * multiplier. That is the proximal point method on the dual (Rockafellar 1976). It reaches the
 * optimum of the loss itself for any smoothing, so the rounds' problems never have to be stiff;
 * less smoothing only makes the rounds fewer. */
#include "train/solve/convex/multipliers.h"

/* Outside the rounded stretch the loss is straight. Its rows are still given some curvature,
 * which fades with the distance, or a step would be blind to those that it is about to bring in. */
#define LEAST_CAUTION 1e-6

void drove_smooth_kinks(const struct objective *objective, size_t first_row,
                        const struct expansion *rows, double *exact, double *tangents)
{
    const struct comparison how = {NULL, rows->outputs, objective->problem.quantile};
    const double *multipliers = objective->multipliers;
    const double smoothing = objective->smoothing.width;
    const double caution = fmax(objective->smoothing.caution, LEAST_CAUTION);
    const double stiffness = 1 / smoothing;
    const double fading = 1 + objective->smoothing.fading;

    for (size_t row = 0, i = 0; row < rows->count; row++) {
        for (size_t k = 0; k < rows->outputs; k++, i++) {
            const struct kink kink = objective->problem.loss->kink(&how, k, rows->targets[row]);
            const double guess =
                multipliers != NULL ? multipliers[first_row * rows->outputs + i] : 0;
            const double distance = rows->scores[i] - kink.at;
            const double unclipped = guess + distance * stiffness;
            const double not_below = unclipped < kink.left_slope ? kink.left_slope : unclipped;
            const double slope = not_below > kink.right_slope ? kink.right_slope : not_below;
            const double excess = (unclipped - slope) * fading;

            exact[i] = distance * (distance < 0 ? kink.left_slope : kink.right_slope);
            tangents[i] = distance * slope;
            rows->values[i] = tangents[i] - smoothing / 2 * (slope - guess) * (slope - guess);
            rows->slopes[i] = slope;
            rows->curvatures[i] = stiffness * (excess == 0 ? 1 : caution) / (1 + excess * excess);
        }
    }
}

void drove_update_multipliers(struct objective *objective)
{
    const struct range own = own_scores(objective);

    for (size_t i = own.first; i < range_end(own); i++) {
        const double weight = objective->row_weights[i / objective->problem.outputs];

        objective->multipliers[i] = weight > 0 ? objective->slopes[i] / weight : 0;
    }
}
