/* A convex problem's memory, and its state before the first pass. */
#include "machine/memory_limit.h"
#include "train/solve/convex/centred.h"
#include "train/solve/convex/state.h"

#include <string.h>

/* The first smoothing of a kink, over the mean loss of a score of zero. */
#define FIRST_SMOOTHING 2

#define MOST_OPTIONAL_SHARE 0.1 /* of the limit on memory */

double drove_convex_bytes(const struct convex_problem *problem)
{
    const double of_kink = problem->loss->expand == NULL;
    const double outputs = (double)problem->outputs;
    const double of_row = (4 + of_kink) * outputs + 2;
    const double doubles =
        (3 + of_kink) * parameters_of(problem) + of_row * (double)problem->view->count;

    return doubles * sizeof(double) + drove_method_needs(problem).bytes;
}

/* It goes by the limit and not by what is free, which would make the bits depend on the team. */
double drove_optional_bytes(const struct convex_problem *problem, double bytes)
{
    const double most = MOST_OPTIONAL_SHARE * (double)drove_memory_limit();

    return !is_paged(&problem->view->data->rows) && bytes <= most ? bytes : 0;
}

void drove_convex_take(struct convex *convex, const struct convex_problem *problem,
                       const struct crew *crew, struct pool *pool)
{
    struct objective *objective = &convex->objective;

    *convex = (struct convex){0};
    drove_objective_take(objective, problem, crew, pool);
    convex->weights = convex->best_weights = take_vector(&objective->space, pool);
    convex->gradient = take_vector(&objective->space, pool);
    convex->direction = take_vector(&objective->space, pool);
    convex->spare = problem->penalty.precisions != NULL ? take_vector(&objective->space, pool)
                                                        : convex->gradient;
    convex->scores = take_scores(objective, pool);
    convex->moves = take_scores(objective, pool);
    if (has_kink(convex)) {
        convex->best_weights = take_vector(&objective->space, pool);
        objective->multipliers = take_scores(objective, pool);
    }

    drove_choose_method(convex, pool);
    drove_crew_take(&objective->crew, pool);
}

void drove_convex_join(struct convex *convex, const struct member *member)
{
    convex->diagonal.objective = &convex->objective;
    convex->hessian.diagonal = &convex->diagonal;
    drove_objective_join(&convex->objective, member);
}

static void clear_scores(const struct objective *objective, double *scores)
{
    const struct range own = own_scores(objective);

    memset(scores + own.first, 0, own.count * sizeof *scores);
}

/* Returns the objective, which is the first one. */
static double start_from_zero(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    const struct score_line at = {.scores = convex->scores};

    drove_vector_clear(&objective->crew, &objective->space, convex->weights);
    clear_scores(objective, convex->scores);
    if (has_kink(convex)) {
        clear_scores(objective, objective->multipliers);
        objective->smoothing = (struct smoothing){.width = 1};

        const double mean_loss =
            drove_risk(objective, &at).exact / (double)objective->problem.outputs;

        objective->smoothing.width = FIRST_SMOOTHING * (mean_loss > 0 ? mean_loss : 1);
    }
    convex->now.risk = drove_risk(objective, &at);
    return convex->now.risk.exact + drove_penalty_of(objective, convex->weights);
}

bool drove_convex_jump(struct convex *convex, double ceiling)
{
    struct objective *objective = &convex->objective;
    const struct range own = own_scores(objective);

    drove_centred_multiply(objective, convex->direction, convex->moves);

    const struct risk risk = drove_risk(objective, &(struct score_line){.scores = convex->moves});

    if (!(risk.exact + drove_penalty_of(objective, convex->direction) < ceiling)) {
        drove_risk(objective, &(struct score_line){.scores = convex->scores});
        return false;
    }
    drove_vector_scale(&objective->crew, &objective->space, 1, convex->direction, convex->weights);
    memcpy(convex->scores + own.first, convex->moves + own.first, own.count * sizeof(double));
    convex->now.risk = risk;
    return true;
}

/* Zero can be better than the guess after SGD on rows of wild sizes, or after a minibatch that
 * missed an outlier. */
void drove_convex_begin(struct convex *convex, bool has_guess)
{
    struct objective *objective = &convex->objective;
    struct convex_scalars *now = &convex->now;

    lbfgs_forget(&convex->lbfgs);
    *now = (struct convex_scalars){
        .standing = {.gap = NAN, .distance = NAN},
        .next_proof = objective->problem.tolerance,
        .best_estimate = INFINITY,
        .best_objective = INFINITY,
        .window_objective = INFINITY,
    };
    now->first_objective = start_from_zero(convex);
    if (has_guess) {
        drove_convex_jump(convex, now->first_objective);
    }
    drove_convex_gradient(convex);

    now->standing.loss = now->risk.exact;
    now->standing.objective = now->risk.exact + now->penalty;
    drove_vector_scale(&objective->crew, &objective->space, 1, convex->weights,
                       convex->best_weights);
}
