/* When a round of the method of multipliers ends, and how much the next one smooths.
 *
 * A round has two errors: its own problem is not solved, and that problem is not the true one, by
 * the slack. It ends when the first is small beside the second. Less smoothing makes for fewer
 * rounds but harder ones, so it falls after an easy round, and rises during one that drags on. */
#include "train/solve/convex/gap.h"
#include "train/solve/convex/multipliers.h"
#include "train/solve/convex/state.h"

#define ROUND_SHARE 0.1
#define MOST_GAP_PER_SLACK 1.2
#define GROWTH 4
#define FIRST_CAUTION 0.01

/* The first objective over the present one. */
#define USUAL_FALL 10
#define MOST_FALL 1e30

/* One step of L-BFGS can promise little and leave much, and multipliers from such rounds never
 * settle. The gap shows it: what that has beyond the slack is the round's own error. */
static bool is_far_from_solved(const struct convex *convex)
{
    const struct standing *standing = &convex->now.standing;
    const double gap = standing->objective * standing->distance / (1 + standing->distance);

    return convex->lbfgs.capacity > 0 && has_proof(&convex->objective.problem.penalty) &&
           gap > MOST_GAP_PER_SLACK * slack_of(convex);
}

/* A short step gains little even far from the round's optimum, so what counts is what the whole
 * step promised. */
static bool round_is_over(const struct convex *convex)
{
    const struct convex_scalars *now = &convex->now;
    const double step = now->standing.step;
    const double promised = step > 0 && step < 1 ? now->decrease / step : now->decrease;

    return slack_of(convex) > drove_wanted_slack(convex) &&
           promised <= ROUND_SHARE * slack_of(convex) && !is_far_from_solved(convex);
}

/* On rows that can nearly be separated the slopes are as small as the objective, and the same
 * smoothing is that much stiffer. */
static double least_smoothing(const struct convex *convex)
{
    const struct convex_scalars *now = &convex->now;
    const double mean_loss = now->first_objective / (double)convex->objective.problem.outputs;

    if (!has_proof(&convex->objective.problem.penalty) || now->standing.objective == 0) {
        return 0;
    }
    return mean_loss * now->first_objective / now->standing.objective /
           convex->method->rounds->most_stiffness;
}

/* A row's distance from the kink has to be measured by those small slopes too. */
static double fading_of(const struct convex_scalars *now)
{
    const double fall = now->first_objective / now->standing.objective;

    return fall < MOST_FALL ? fmax(fall / USUAL_FALL - 1, 0) : MOST_FALL / USUAL_FALL;
}

/* As Levenberg and Marquardt damp Newton's method: more after a step that fell short. */
static void adjust_caution(struct smoothing *smoothing, double step)
{
    if (step < 0.5) {
        smoothing->caution = fmin(fmax(smoothing->caution * GROWTH, FIRST_CAUTION), 1);
    } else if (step >= 0.9) {
        smoothing->caution /= GROWTH;
    }
}

bool drove_review_round(struct convex *convex)
{
    const struct round_rules *rules = convex->method->rounds;
    struct objective *objective = &convex->objective;
    struct convex_scalars *now = &convex->now;
    const uint64_t passes = now->standing.passes - now->round_start;
    const double least = least_smoothing(convex);

    if (convex->lbfgs.capacity == 0 && now->standing.passes > 0) {
        adjust_caution(&objective->smoothing, now->standing.step);
    }
    if (passes > 0 && round_is_over(convex)) {
        drove_update_multipliers(objective);
        objective->smoothing.width *= passes <= rules->easy_passes ? rules->shrinkage : 1;
    } else if (passes >= rules->most_passes || objective->smoothing.width < least / GROWTH) {
        objective->smoothing.width *= GROWTH;
        lbfgs_forget(&convex->lbfgs);
        now->next_refresh = 0;
    } else {
        return false;
    }

    objective->smoothing.width = fmax(objective->smoothing.width, least);
    objective->smoothing.fading = fading_of(now);
    now->round_start = now->standing.passes;
    now->decrease = 0;
    now->risk = drove_risk(objective, &(struct score_line){.scores = convex->scores});
    return true;
}
