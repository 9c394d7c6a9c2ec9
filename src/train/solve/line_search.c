/* Looks for a step t that meets the strong Wolfe conditions on f(t), the objective along the line:
 *
 *     f(t) <= f(0) + c t f'(0)            |f'(t)| <= flatness |f'(0)|
 *
 * The minimum lies between a step that is too short and one that is too long, and the next try is
 * where the secant of f' crosses zero. Slopes stay accurate after values have stopped changing in
 * their last digit, so close to the optimum the slopes alone decide. */
#include "train/solve/line_search.h"

#include <math.h>
#include <stdbool.h>

#define SUFFICIENT_DECREASE 1e-4
#define MOST_GROWTH 10.0

static double secant_root(struct line_point a, struct line_point b)
{
    return a.step - a.slope * (b.step - a.step) / (b.slope - a.slope);
}

static double extrapolate(struct line_point before, struct line_point last)
{
    const double root = last.slope > before.slope ? secant_root(before, last) : INFINITY;

    return fmin(root, MOST_GROWTH * last.step);
}

/* Where the slope is far from straight, the secant creeps up on the minimum from one side. So after
 * the first tries every other one halves the bracket, or its number of digits if it has many. */
static double interpolate(struct line_point too_short, struct line_point too_long, int tries)
{
    const double root = secant_root(too_short, too_long);
    const bool is_inside = too_long.slope > 0 && root > too_short.step && root < too_long.step;

    if (is_inside && (tries < 2 || tries % 2 == 1)) {
        return root;
    }
    if (too_short.step == 0) {
        return too_long.step * fmin(0.5, exp2(-tries));
    }
    return sqrt(too_short.step * too_long.step);
}

struct line_point drove_search_line(const struct line *line)
{
    const struct line_point origin = line->origin;
    struct line_point before = origin;
    struct line_point too_short = origin;
    struct line_point too_long = {.step = INFINITY};
    double step = line->first_step;

    for (int tries = 0; tries < line->most_tries; tries++) {
        const struct line_point point = line->evaluate(line->context, step);
        const bool is_lower =
            point.value <= origin.value + SUFFICIENT_DECREASE * step * origin.slope + line->noise;
        const bool is_flat = fabs(point.slope) <= -line->flatness * origin.slope;

        if (is_lower && (is_flat || step == line->longest_step)) {
            return point;
        }
        if (is_lower && point.slope < 0) {
            before = too_short;
            too_short = point;
        } else {
            too_long = point;
        }

        step = isinf(too_long.step) ? fmin(extrapolate(before, too_short), line->longest_step)
                                    : interpolate(too_short, too_long, tries);
        if (!(step > too_short.step * (1 + 1e-9))) {
            break;
        }
    }
    return line->evaluate(line->context, too_short.step);
}
