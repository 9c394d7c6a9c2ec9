/* The convex solver as the trainer sees it. begin.c has the start, pass.c the step, method.c the
 * directions, gap.c the proof, and stopping.c the end. The subproblems are short cuts. */
#include "train/solve/convex/convex.h"

#include "train/solve/convex/centred.h"
#include "train/solve/convex/linear.h"
#include "train/solve/convex/measure.h"
#include "train/solve/convex/state.h"
#include "train/solve/convex/subproblems/dual.h"
#include "train/solve/convex/subproblems/minibatch.h"
#include "train/solve/convex/subproblems/working_set.h"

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

    return (struct solve_needs){
        .pass_seconds = of_method.pass_cost / COST_PER_SECOND,
        .most_passes = drove_pass_budget(of_method.pass_cost),
        .bytes = drove_convex_bytes(&problem) + has_start(task, &problem) * of_method.bytes +
                 drove_working_set_bytes(&problem) + drove_dual_bytes(&problem),
    };
}

static void take(void *state, const struct solve_task *task, const struct crew *crew,
                 struct pool *pool)
{
    struct convex *convex = state;
    const struct convex_problem problem = drove_linear_problem(task);
    struct convex_problem sampled;

    drove_convex_take(convex, &problem, crew, pool);
    convex->model = task->model;
    drove_working_set_take(convex, pool);
    drove_dual_take(convex, pool);
    if (has_start(task, &problem) && drove_minibatch_problem(&problem, &sampled, pool)) {
        convex->minibatch = drove_pool_take(pool, 1, sizeof *convex->minibatch);
        if (convex->minibatch != NULL) {
            drove_convex_take(convex->minibatch, &sampled, crew, pool);
        }
    }
}

static void join(void *state, const struct member *member, drove_error *error)
{
    struct convex *convex = state;

    (void)error;
    drove_convex_join(convex, member);
    drove_working_set_join(convex);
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
    const bool is_hard = !is_warm && convex->minibatch != NULL && drove_minibatch_solve(convex);

    drove_convex_begin(convex, is_warm || convex->minibatch != NULL);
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
    if (!drove_dual_pass(state)) {
        drove_convex_pass(state);
    }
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
