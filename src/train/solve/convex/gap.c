/* A convex loss lies above each of its tangents. Adding the rows' tangents, with slopes a, gives a
 * plane under the risk; and as the risk is never negative, so does any share t of that plane:
 *
 *     P(w) >= t (height + v'w) + penalty(w)              v = X'a,   0 <= t <= 1
 *
 * The right side has a term for each weight, so its minimum has a closed form. That minimum is the
 * dual objective, and P(w) less it is the duality gap. With the tangents at the optimum the gap is
 * zero. Nothing here relies on how the scores were found, or on their being exact. */
#include "train/solve/convex/gap.h"

#include "train/solve/convex/balance.h"
#include "train/solve/convex/centred.h"

/* Covers what the sums lose to rounding. */
#define ROUNDING_ALLOWANCE 1e-12

struct plane {
    const struct objective *objective;
    const double *tilt;
    double share;
};

/* The minimum over w of tilt w + penalty(w). */
static double least_of_weight(struct weight_penalty penalty, double tilt)
{
    if (penalty.l2 == 0) {
        return fabs(tilt) <= penalty.l1 ? 0 : -INFINITY;
    }

    const double best = soft_threshold(penalty.l2 * penalty.centre - tilt, penalty.l1) / penalty.l2;

    return tilt * best + penalty_value(penalty, best);
}

/* The same for weights that share one penalty, around zero: -(|tilt| - l1)^2 / (2 l2), if any. */
static double least_of_alike(const struct plane *plane, size_t first, size_t end)
{
    const struct convex_penalty penalty = plane->objective->problem.penalty;
    const double share = plane->share;
    double squares = 0;
    bool is_held = true;

    for (size_t j = first; j < end; j++) {
        const double beyond = fabs(share * plane->tilt[j]) - penalty.l1;
        const double excess = (beyond + fabs(beyond)) / 2;

        squares += excess * excess;
        is_held &= beyond <= 0;
    }
    return is_held ? 0 : penalty.l2 > 0 ? -squares / (2 * penalty.l2) : -INFINITY;
}

static void minimize_block(const void *context, struct range block, double *sum)
{
    const struct plane *plane = context;
    const struct objective *objective = plane->objective;
    const size_t end =
        intercept_is_free(objective) ? features_end(objective, block) : range_end(block);
    double total = 0;

    if (objective->problem.penalty.precisions == NULL) {
        *sum = least_of_alike(plane, block.first, end);
        return;
    }
    for (size_t j = block.first; j < end; j++) {
        total += least_of_weight(penalty_at(objective, j), plane->share * plane->tilt[j]);
    }
    *sum = total;
}

static double bound_at(struct objective *objective, double height, const double *tilt, double share)
{
    double least = 0;

    drove_crew_sum(&objective->crew, &objective->space.blocks, minimize_block,
                   &(struct plane){objective, tilt, share}, 1, &least);
    return share * height + least;
}

static void find_steepest(const void *context, struct range block, double *steepest)
{
    const struct plane *plane = context;
    const size_t end = features_end(plane->objective, block);
    double largest = 0;

    for (size_t j = block.first; j < end; j++) {
        largest = fabs(plane->tilt[j]) > largest ? fabs(plane->tilt[j]) : largest;
    }
    *steepest = largest;
}

/* Tries the share at which L1 alone holds every weight at zero; the whole plane; and, far from the
 * optimum, the share that would be best if the bound were a parabola in it, as it is with L2. */
double drove_bound_of_plane(struct objective *objective, double height, const double *tilt)
{
    const struct convex_penalty *penalty = &objective->problem.penalty;
    double bound = 0;

    if (penalty->l1 > 0) {
        const double steepest =
            drove_crew_largest(&objective->crew, &objective->space.blocks, find_steepest,
                               &(struct plane){objective, tilt, 1});
        const double share = fmin(penalty->l1 / steepest * (1 - 1e-15), 1);

        bound = fmax(bound, bound_at(objective, height, tilt, share));
    }
    if (penalty->l2 > 0 || penalty->precisions != NULL) {
        const double of_whole = bound_at(objective, height, tilt, 1);
        const double share = height / (2 * (height - of_whole));

        bound = fmax(bound, of_whole);
        if (share > 0 && share < 1) {
            bound = fmax(bound, bound_at(objective, height, tilt, share));
        }
    }
    return bound;
}

double drove_lower_bound(struct objective *objective, const double *scores, double *room)
{
    const double height = drove_balanced_tangents(objective, scores);

    drove_centred_sum_columns(objective,
                              &(struct column_sums){.by_row = objective->slopes, .sums = room});
    return drove_bound_of_plane(objective, height, room);
}

double drove_relative_gap(double objective, double bound)
{
    if (objective == 0) {
        return 0;
    }
    return bound > 0 && isfinite(objective / bound)
               ? fmax(objective / bound - 1, 0) + ROUNDING_ALLOWANCE
               : NAN;
}
