/* The convex solver as the trainer sees it. pass.c has the step, method.c the directions, gap.c the
 * proof, and stopping.c the end. */
#include "train/solve/convex/convex.h"

#include "train/solve/convex/centred.h"
#include "train/solve/convex/linear.h"
#include "train/solve/convex/measure.h"
#include "train/solve/convex/minibatch.h"
#include "train/solve/convex/state.h"

#include <string.h>

/* The first smoothing of a kink, over the mean loss of a score of zero. */
#define FIRST_SMOOTHING 2

/* The budget of passes is what takes a core about this long, within bounds. */
#define BUDGET_SECONDS 10
#define LEAST_BUDGET ((size_t)1000)
#define MOST_BUDGET ((size_t)10000)

/* The start ends when a pass gains less than this share of the minibatch's objective. */
#define LEAST_START_GAIN 0.01
#define MOST_START_PASSES 12

static bool suits(const struct model *model)
{
    return model->settings.kind->is_convex;
}

static bool has_start(const struct solve_task *task, const struct convex_problem *problem)
{
    return task->may_start_on_minibatch && drove_minibatch_pays(problem);
}

static struct solve_needs needs(const struct solve_task *task)
{
    const struct convex_problem problem = drove_linear_problem(task);
    const struct method_needs of_method = drove_method_needs(&problem);
    const double seconds = of_method.pass_cost / COST_PER_SECOND;
    const double of_kink = problem.loss->expand == NULL;
    const double rows = (double)task->view->count;
    const double doubles = (3 + of_kink) * (double)task->model->size +
                           ((4 + of_kink) * (double)problem.outputs + 2) * rows;

    return (struct solve_needs){
        .pass_seconds = seconds,
        .most_passes = clamp((size_t)(BUDGET_SECONDS / seconds), LEAST_BUDGET, MOST_BUDGET),
        .bytes = doubles * sizeof(double) + (1 + has_start(task, &problem)) * of_method.bytes,
    };
}

static void take_arrays(struct convex *convex, const struct convex_problem *problem,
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

static void take(void *state, const struct solve_task *task, const struct crew *crew,
                 struct pool *pool)
{
    struct convex *convex = state;
    const struct convex_problem problem = drove_linear_problem(task);
    struct convex_problem sampled;

    take_arrays(convex, &problem, crew, pool);
    convex->model = task->model;
    if (has_start(task, &problem) && drove_minibatch_problem(&problem, &sampled, pool)) {
        convex->minibatch = drove_pool_take(pool, 1, sizeof *convex->minibatch);
        if (convex->minibatch != NULL) {
            take_arrays(convex->minibatch, &sampled, crew, pool);
        }
    }
}

static void join(void *state, const struct member *member, drove_error *error)
{
    struct convex *convex = state;

    (void)error;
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

/* To the weights in `direction`. Stays at zero if that is better, as it can be after SGD on rows of
 * wild sizes, or after a minibatch that missed an outlier. */
static void move_from_zero(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    const struct range own = own_scores(objective);

    drove_centred_multiply(objective, convex->direction, convex->moves);

    const struct risk risk = drove_risk(objective, &(struct score_line){.scores = convex->moves});

    if (risk.exact + drove_penalty_of(objective, convex->direction) < convex->now.first_objective) {
        drove_vector_scale(&objective->crew, &objective->space, 1, convex->direction,
                           convex->weights);
        memcpy(convex->scores + own.first, convex->moves + own.first, own.count * sizeof(double));
        convex->now.risk = risk;
    } else {
        drove_risk(objective, &(struct score_line){.scores = convex->scores});
    }
}

static void begin(struct convex *convex, bool has_guess)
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
        move_from_zero(convex);
    }
    drove_convex_gradient(convex);

    now->standing.loss = now->risk.exact;
    now->standing.objective = now->risk.exact + now->penalty;
    drove_vector_scale(&objective->crew, &objective->space, 1, convex->weights,
                       convex->best_weights);
}

/* Leaves its weights in `direction`. Returns whether it needed all of its passes. */
static bool solve_minibatch(const struct convex *convex)
{
    struct convex minibatch = *convex->minibatch;
    const struct standing *standing = &minibatch.now.standing;

    join(&minibatch, convex->objective.crew.member, NULL);
    begin(&minibatch, false);
    do {
        drove_convex_pass(&minibatch);
    } while (standing->ending == SOLVE_GOES_ON && standing->passes < MOST_START_PASSES &&
             minibatch.now.decrease > LEAST_START_GAIN * standing->objective);

    drove_vector_scale(&minibatch.objective.crew, &minibatch.objective.space, 1, minibatch.weights,
                       convex->direction);
    return standing->passes == MOST_START_PASSES;
}

static void start(void *state, const float *parameters)
{
    struct convex *convex = state;
    struct objective *objective = &convex->objective;

    drove_read_linear_weights(objective, convex->model, parameters, convex->direction);
    drove_centre_intercepts(objective, 1, convex->direction);
    drove_centre_classes(convex, convex->direction);

    const bool is_warm = drove_vector_dot(&objective->crew, &objective->space, convex->direction,
                                          convex->direction) != 0;
    const bool is_hard = !is_warm && convex->minibatch != NULL && solve_minibatch(convex);

    begin(convex, is_warm || convex->minibatch != NULL);
    convex->now.uses_hessian = is_hard && convex->hessian.squares.count > 0;
}

static void resume(void *state)
{
    struct convex *convex = state;

    lbfgs_mend(&convex->lbfgs);
    convex->now.uses_hessian = convex->now.uses_hessian && convex->hessian.squares.count > 0;
    drove_risk(&convex->objective, &(struct score_line){.scores = convex->scores});
}

static void pass(void *state)
{
    drove_convex_pass(state);
}

static struct standing standing(const void *state)
{
    const struct convex *convex = state;

    return convex->now.standing;
}

static void write_weights(void *state, float *parameters)
{
    struct convex *convex = state;

    drove_round_weights(convex);
    drove_centre_intercepts(&convex->objective, -1, convex->direction);
    drove_write_linear_weights(&convex->objective, convex->model, convex->direction, parameters);
    crew_wait(&convex->objective.crew);
}

static void conclude(void *state)
{
    struct convex *convex = state;
    struct standing *standing = &convex->now.standing;

    if (standing->ending == SOLVE_GOES_ON) {
        *standing = drove_prove(convex);
        if (standing->gap <= convex->objective.problem.tolerance) {
            standing->ending = SOLVE_CONVERGED;
        }
    }
}

static void measure_curvature(void *state, const float *parameters,
                              const struct weight_curvature *curvature)
{
    struct convex *convex = state;
    struct objective *objective = &convex->objective;

    if (parameters != NULL) {
        drove_read_linear_weights(objective, convex->model, parameters, convex->direction);
        drove_matrix_multiply(&objective->matrix, &objective->crew, convex->direction,
                              convex->moves);
    }
    drove_measure_curvature(objective, parameters != NULL ? convex->moves : convex->scores,
                            convex->spare, convex->direction);
    drove_write_linear_weights(objective, convex->model, convex->direction, curvature->diagonal);
    drove_write_linear_weights(objective, convex->model, convex->spare, curvature->couplings);
    crew_wait(&objective->crew);
}

static struct saved_array saved_array(void *state, size_t index)
{
    struct convex *convex = state;
    struct objective *objective = &convex->objective;
    const struct squares *squares = &convex->hessian.squares;
    const struct convex_scalars *now = &convex->now;
    const size_t vector = objective->space.size * sizeof(double);
    const size_t scores =
        objective->problem.view->count * objective->problem.outputs * sizeof(double);
    const size_t of_diagonal = now->standing.passes > 0 ? vector : 0;
    const bool keeps_hessian = now->uses_hessian && now->next_refresh > now->standing.passes;
    const size_t of_hessian = squares->count * squares->order * squares->order * sizeof(double);
    const struct saved_array arrays[] = {
        {&convex->now, sizeof convex->now, false},
        {&objective->smoothing, sizeof objective->smoothing, false},
        {convex->weights, vector, false},
        {convex->best_weights, has_kink(convex) ? vector : 0, false},
        {convex->gradient, vector, false},
        {convex->scores, scores, true},
        {has_kink(convex) ? objective->multipliers : convex->scores, has_kink(convex) ? scores : 0,
         true},
        {convex->diagonal.means, of_diagonal, false},
        {convex->diagonal.inverses, of_diagonal, false},
        {of_hessian > 0 ? squares->numbers : convex->weights, keeps_hessian ? of_hessian : 0,
         false},
    };

    return index < COUNT_OF(arrays) ? arrays[index]
                                    : drove_lbfgs_saved_array(&convex->lbfgs, &objective->space,
                                                              index - COUNT_OF(arrays));
}

const struct solver drove_convex_solver = {
    .state_size = sizeof(struct convex),
    .suits = suits,
    .is_default = true,
    .takes_l1 = true,
    .needs = needs,
    .take = take,
    .join = join,
    .start = start,
    .resume = resume,
    .pass = pass,
    .standing = standing,
    .write = write_weights,
    .conclude = conclude,
    .measure_curvature = measure_curvature,
    .saved_array = saved_array,
};
