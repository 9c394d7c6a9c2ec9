/* One pass: a direction d, the product X d, a line search, and the product X' slopes.
 *
 * The scores z = X w are kept. At w + t d they are z + t X d, and the penalty is a parabola in t,
 * so a try of the line search costs the rows and not their entries. */
#include "train/solve/algebra/doubles.h"
#include "train/solve/convex/centred.h"
#include "train/solve/convex/state.h"
#include "train/solve/line_search.h"

#define FLATNESS 0.1
#define ROUNDING 1e-14

/* The penalty rises by t (L2_SLOPE + L1_CHANGE) + t^2 L2_CURVATURE / 2. For L1 that is the chord,
 * which is exact at 0 and at 1, and never too low between them. */
enum {
    GRADIENT_SLOPE,
    L2_SLOPE,
    L2_CURVATURE,
    L1_CHANGE,
    PATH_SUMS
};

struct path {
    struct convex *convex;
    double sums[PATH_SUMS];
    struct risk risk; /* of the latest try */
};

static void measure_block(const void *context, struct range block, double *sums)
{
    const struct convex *convex = context;
    double own[PATH_SUMS] = {0};

    for (size_t j = block.first; j < range_end(block); j++) {
        const struct weight_penalty penalty = penalty_at(&convex->objective, j);
        const double weight = convex->weights[j];
        const double move = convex->direction[j];

        own[GRADIENT_SLOPE] += convex->gradient[j] * move;
        own[L2_SLOPE] += penalty.l2 * (weight - penalty.centre) * move;
        own[L2_CURVATURE] += penalty.l2 * move * move;
        if (penalty.l1 > 0 && move != 0) {
            const bool keeps_sign = fabs(move) <= fabs(weight);

            own[L1_CHANGE] += penalty.l1 * (keeps_sign ? move * copysign(1, weight)
                                                       : fabs(weight + move) - fabs(weight));
        }
    }
    for (size_t i = 0; i < PATH_SUMS; i++) {
        sums[i] = own[i];
    }
}

/* Returns the objective's slope along it. */
static double find_path(struct path *path)
{
    struct convex *convex = path->convex;

    convex->method->find_direction(convex);
    drove_crew_sum(&convex->objective.crew, &convex->objective.space.blocks, measure_block, convex,
                   PATH_SUMS, path->sums);
    return path->sums[GRADIENT_SLOPE] + path->sums[L1_CHANGE];
}

static struct line_point try_step(void *context, double step)
{
    struct path *path = context;
    struct convex *convex = path->convex;
    const double slope = path->sums[L2_SLOPE] + path->sums[L1_CHANGE];
    const double bend = step * path->sums[L2_CURVATURE];
    const struct score_line at = {convex->scores, step > 0 ? convex->moves : NULL, step, NULL};

    path->risk = drove_risk(&convex->objective, &at);
    return (struct line_point){
        .step = step,
        .value = path->risk.smoothed + step * (slope + bend / 2),
        .slope = path->risk.slope + slope + bend,
    };
}

enum {
    PENALTY,
    SQUARED_NORM,
    GRADIENT_SUMS
};

static void penalize_block(const void *context, struct range block, double *sums)
{
    const struct convex *convex = context;
    double penalties = 0;
    double squares = 0;

    for (size_t j = block.first; j < range_end(block); j++) {
        const struct weight_penalty penalty = penalty_at(&convex->objective, j);
        const double weight = convex->weights[j];
        const double slope = convex->gradient[j] + penalty.l2 * (weight - penalty.centre);
        const double least_slope =
            weight != 0 ? slope + copysign(penalty.l1, weight) : soft_threshold(slope, penalty.l1);

        convex->gradient[j] = slope;
        penalties += penalty_value(penalty, weight);
        squares += least_slope * least_slope;
    }
    sums[PENALTY] = penalties;
    sums[SQUARED_NORM] = squares;
}

void drove_convex_gradient(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    double sums[GRADIENT_SUMS];

    drove_centred_sum_columns(
        objective, &(struct column_sums){.by_row = objective->slopes, .sums = convex->gradient});
    drove_crew_sum(&objective->crew, &objective->space.blocks, penalize_block, convex,
                   GRADIENT_SUMS, sums);
    convex->now.penalty = sums[PENALTY];
    convex->now.standing.gradient_norm = sqrt(sums[SQUARED_NORM]);
}

static void move(struct convex *convex, double step)
{
    struct objective *objective = &convex->objective;
    struct crew *crew = &objective->crew;
    const struct range own = own_scores(objective);

    drove_vector_add(crew, &objective->space, convex->weights, step, convex->direction,
                     convex->weights);
    drove_doubles_add(isa_of(objective), own.count, convex->scores + own.first, step,
                      convex->moves + own.first, convex->scores + own.first);

    drove_lbfgs_begin_pair(&convex->lbfgs, crew, &objective->space, step, convex->direction,
                           convex->gradient);
    drove_convex_gradient(convex);
    drove_lbfgs_end_pair(&convex->lbfgs, crew, &objective->space, convex->gradient);
}

/* Returns the decrease that a parabola through the step's ends shows. */
static double take_step(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    struct path path = {.convex = convex};
    double slope = find_path(&path);

    if (!(slope < 0) && convex->lbfgs.ring.count > 0) {
        lbfgs_forget(&convex->lbfgs);
        slope = find_path(&path);
    }
    convex->now.standing.step = 0;
    if (!(slope < 0) || isinf(slope)) {
        return 0;
    }

    const struct line line = {
        .evaluate = try_step,
        .context = &path,
        .origin = {0, convex->now.risk.smoothed, slope},
        .first_step = 1,
        .longest_step = objective->problem.penalty.l1 > 0 ? 1 : INFINITY,
        .flatness = FLATNESS,
        .most_tries = 60,
        .noise = ROUNDING * (convex->now.risk.exact + convex->now.penalty),
    };

    drove_centred_multiply(objective, convex->direction, convex->moves);

    const double step = drove_search_line(&line).step;

    convex->now.risk = path.risk;
    convex->now.standing.step = step;
    if (step > 0) {
        move(convex, step);
    }
    return -slope * step / 2;
}

/* While decreases fall by a steady ratio, what remains is the rest of a geometric series. */
static void note_decrease(struct convex_scalars *now, double decrease)
{
    const double ratio = decrease < now->decrease ? decrease / now->decrease : 1;

    now->remaining = decrease * fmin(ratio / (1 - ratio), 4);
    now->decrease = decrease;
}

static void keep_if_best(struct convex *convex)
{
    struct standing *standing = &convex->now.standing;
    const double objective = convex->now.risk.exact + convex->now.penalty;

    if (has_kink(convex) && !(objective < standing->objective)) {
        return;
    }
    standing->objective = objective;
    standing->loss = convex->now.risk.exact;
    if (has_kink(convex)) {
        drove_vector_scale(&convex->objective.crew, &convex->objective.space, 1, convex->weights,
                           convex->best_weights);
    }
}

void drove_end_convex_pass(struct convex *convex)
{
    convex->now.standing.passes++;
    keep_if_best(convex);
    drove_judge_convex_pass(convex);
}

void drove_convex_pass(struct convex *convex)
{
    struct convex_scalars *now = &convex->now;

    convex->lbfgs.wanted = drove_wanted_pairs(convex);
    if (has_kink(convex) && drove_review_round(convex)) {
        drove_convex_gradient(convex);
    }
    if (now->standing.passes >= now->next_refresh) {
        convex->method->refresh(convex);
    }
    note_decrease(now, take_step(convex));

    /* What it knew of the curvature has led nowhere. */
    if (now->standing.step == 0) {
        lbfgs_forget(&convex->lbfgs);
        now->next_refresh = 0;
    }
    drove_end_convex_pass(convex);
}
