/* When the convex solver stops.
 *
 * With a penalty, when the gap is proved to be within the tolerance. A proof costs a pass, so it is
 * tried only when an estimate from the gradient says that it will succeed. Without a penalty there
 * is no proof, and it stops when the objective has all but ceased to fall.
 *
 * An objective within 1e-3 fixes the weights only to the square root of that. Where they are few
 * people read them, and further digits take a step or two, so those are taken as well. */
#include "train/solve/convex/gap.h"
#include "train/solve/convex/state.h"

#define ROUNDING 1e-15

/* Shares of the first objective that count as zero: rows that can be separated have no optimum. */
#define VANISHED_UNPENALIZED 1e-12
#define VANISHED 1e-40

#define MOST_POLISHING_PASSES 150

#define WINDOW 10
#define WINDOW_SHARE 0.01 /* of the tolerance, that a window of passes may still gain */

/* The budget of passes is what takes a core about this long, within bounds. */
#define BUDGET_SECONDS 10
#define LEAST_BUDGET ((size_t)1000)
#define MOST_BUDGET ((size_t)10000)

size_t drove_pass_budget(double pass_cost)
{
    return clamp((size_t)(BUDGET_SECONDS * COST_PER_SECOND / pass_cost), LEAST_BUDGET, MOST_BUDGET);
}

static double tolerance_of(const struct convex *convex)
{
    return convex->objective.problem.tolerance;
}

static bool wants_polish(const struct convex *convex)
{
    return convex->has_few_parameters && convex->now.standing.passes < MOST_POLISHING_PASSES;
}

/* The decrease that may remain where the parameters are few. */
static double polish_of(const struct convex *convex)
{
    const double tolerance = tolerance_of(convex);

    return fmax(tolerance * tolerance / 1000, ROUNDING) * convex->now.standing.objective;
}

double drove_wanted_slack(const struct convex *convex)
{
    const double within_tolerance = tolerance_of(convex) / 2 * convex->now.standing.objective;

    return wants_polish(convex) ? fmin(10 * polish_of(convex), within_tolerance) : within_tolerance;
}

static bool is_polished(const struct convex *convex)
{
    return !wants_polish(convex) || (convex->now.remaining <= polish_of(convex) &&
                                     slack_of(convex) <= drove_wanted_slack(convex));
}

static bool has_stalled(struct convex *convex, double estimate)
{
    struct convex_scalars *now = &convex->now;
    const double objective = now->standing.objective;

    now->idle_passes++;
    if (objective < now->best_objective * (1 - 1e-12) || estimate < 0.9 * now->best_estimate) {
        now->best_objective = objective;
        now->best_estimate = fmin(estimate, now->best_estimate);
        now->idle_passes = 0;
    }
    return now->idle_passes >= convex->method->patience * (has_kink(convex) ? 3 : 1);
}

static enum solve_ending judge_by_proof(struct convex *convex)
{
    struct convex_scalars *now = &convex->now;
    const double estimate = drove_estimate_gap(convex);
    const bool is_stalled = has_stalled(convex, estimate);
    const bool has_vanished = now->standing.objective <= VANISHED * now->first_objective;

    now->standing.distance = estimate;
    if (!is_stalled && !has_vanished && !(estimate <= now->next_proof && is_polished(convex))) {
        now->standing.gap = drove_relative_gap(now->standing.objective, now->bound);
        return SOLVE_GOES_ON;
    }

    const struct standing proved = drove_prove(convex);

    if (proved.gap <= tolerance_of(convex) || has_vanished || is_stalled) {
        now->standing = proved;
        return proved.gap <= tolerance_of(convex) || has_vanished ? SOLVE_CONVERGED : SOLVE_STALLED;
    }

    /* The proof has overwritten the derivatives that the next pass needs. */
    drove_risk(&convex->objective, &(struct score_line){.scores = convex->scores});
    now->standing.gap = proved.gap;
    now->next_proof = estimate * fmax(0.8 * tolerance_of(convex) / proved.gap, 0.1);
    return SOLVE_GOES_ON;
}

/* One outlier can make Newton's steps tiny for a while, so they go on to the last digits. */
static bool has_ceased_to_fall(struct convex *convex)
{
    struct convex_scalars *now = &convex->now;
    const double objective = now->standing.objective;
    const double gain = now->window_objective - objective;

    if (slack_of(convex) > drove_wanted_slack(convex)) {
        return false;
    }
    if (convex->has_few_parameters) {
        return now->decrease <= ROUNDING * objective;
    }
    if (now->standing.passes % WINDOW != 0) {
        return false;
    }
    now->window_objective = objective;
    return gain <= WINDOW_SHARE * tolerance_of(convex) * objective;
}

static enum solve_ending judge_by_decrease(struct convex *convex)
{
    struct convex_scalars *now = &convex->now;

    now->standing.distance = now->decrease / now->standing.objective;
    if (has_stalled(convex, NAN) || has_ceased_to_fall(convex) ||
        now->standing.objective <= VANISHED_UNPENALIZED * now->first_objective) {
        now->standing = drove_prove(convex);
        return SOLVE_CONVERGED;
    }
    return SOLVE_GOES_ON;
}

void drove_judge_convex_pass(struct convex *convex)
{
    const enum solve_ending ending = has_proof(&convex->objective.problem.penalty)
                                         ? judge_by_proof(convex)
                                         : judge_by_decrease(convex);

    convex->now.standing.ending = ending;
}
