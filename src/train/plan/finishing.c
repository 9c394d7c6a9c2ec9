/* A run that says how to step or when to stop is an experiment in SGD: it runs as it was asked to,
 * and finishes only if a tolerance is given as well. Any other run of a model that can be solved is
 * left to the solver from the start. */
#include "train/plan/finishing.h"

#include "machine/memory_limit.h"
#include "train/modes/mode.h"

#include <math.h>

/* A worker's part of a pass must outweigh its few dozen barriers. */
#define LEAST_SHARE_SECONDS 200e-6
#define LEAST_PASS_SECONDS 2e-3 /* to pay for finding the machine's layout */

static bool is_asked_to_finish(const struct train_settings *given)
{
    return given->stop.tolerance > 0 || given->steps.optimizer == &drove_lbfgs_optimizer;
}

static bool check_request(const struct problem *problem, const struct solver *solver,
                          drove_error *error)
{
    const struct train_settings *given = &problem->settings;
    const bool is_lbfgs = given->steps.optimizer == &drove_lbfgs_optimizer;
    const char *option = is_lbfgs ? "--optimizer lbfgs" : "--tolerance";
    const char *model = problem->model.settings.kind->name;

    if (solver == NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "%s is not for %s, which only SGD can train", option,
                    model);
    }
    if (given->objective.l1 > 0 && !solver->takes_l1) {
        return FAIL(error, DROVE_BAD_OPTION, "%s takes --l1 only for a linear model", option);
    }
    if (is_lbfgs && isnan(given->stop.tolerance)) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--optimizer lbfgs stops at a tolerance, so that cannot be off");
    }
    if (is_lbfgs && given->stop.patience > 0) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--patience stops SGD early; with --optimizer lbfgs, use --l2 or --epochs");
    }
    return true;
}

static bool names_sgd_steps(const struct train_settings *given)
{
    const struct step_settings *steps = &given->steps;

    return !isnan(steps->rate) || steps->schedule != NULL || steps->warmup > 0 || steps->average ||
           steps->clip > 0 || steps->noise > 0 || steps->precondition || steps->base_batch > 0 ||
           (steps->batch != 0 && steps->batch != BATCH_ALL) ||
           steps->sampling != drove_default_settings().steps.sampling ||
           given->parallel.mode != &drove_sync;
}

/* A checkpoint from the middle of SGD goes on as the run that it was. */
static bool resumes_sgd(const struct problem *problem)
{
    return problem->resumed != NULL && !resumes_finish(problem);
}

bool drove_choose_solver(struct problem *problem, const struct job *job, drove_error *error)
{
    const struct train_settings *given = &job->settings;
    const struct solver *solver = drove_solver_for(&problem->model);
    const bool is_lbfgs = given->steps.optimizer == &drove_lbfgs_optimizer;
    const bool is_plain_request = solver != NULL && solver->is_default && !given->is_experiment &&
                                  !resumes_sgd(problem) && !isnan(given->stop.tolerance);

    if (is_asked_to_finish(given) && !check_request(problem, solver, error)) {
        return false;
    }
    if (is_lbfgs && names_sgd_steps(given)) {
        drove_warn(&job->warnings, "--optimizer lbfgs takes whole batches and finds its own steps, "
                                   "so options for SGD's rate, batches and mode have no effect");
    }
    problem->solver = is_asked_to_finish(given) || is_plain_request ? solver : NULL;
    problem->takes_steps = !is_lbfgs && !is_plain_request;
    return true;
}

struct solve_task drove_solve_task(const struct problem *problem)
{
    const struct objective_settings *objective = &problem->settings.objective;
    const double factor = problem->scaling.factor;
    const double tolerance = problem->settings.stop.tolerance;
    struct solve_task task = {
        .model = &problem->model,
        .view = &problem->training,
        .profile = &problem->profile,
        .first_penalty = {problem->first_penalty.l2, problem->first_penalty.l1},
        .later_penalty = {problem->later_penalty.l2, problem->later_penalty.l1},
        .tolerance = tolerance > 0 ? tolerance : DEFAULT_TOLERANCE,
        .may_start_on_minibatch = !problem->settings.is_experiment,
        .precisions = problem->prior.precisions,
        .centres = problem->prior.centres,
        .means = problem->prior.means,
    };

    /* A proof is about the penalties that are reported, and not about the nearest floats. */
    if (problem->model.layers == 1 && !isnan(objective->l2)) {
        task.first_penalty.l2 = objective->l2 * factor * factor * penalty_factors_of(problem).l2;
        task.first_penalty.l1 = objective->l1 * factor * penalty_factors_of(problem).l1;
    }
    task.first_penalty.l1 *= prior_l1_factor(&problem->prior);
    return task;
}

static struct solve_needs needs_of(const struct problem *problem)
{
    struct solve_task task = drove_solve_task(problem);

    /* The penalties may not be chosen yet, but the method depends only on whether there is an L1.
     */
    task.first_penalty.l1 = problem->settings.objective.l1;
    return problem->solver->needs(&task);
}

/* What files and reports say of the steps of a run that takes only full-batch ones. */
static void describe_passes(struct problem *problem)
{
    struct train_settings *settings = &problem->settings;
    const struct train_settings defaults = drove_default_settings();

    settings->steps = (struct step_settings){
        .optimizer = &drove_lbfgs_optimizer,
        .schedule = drove_schedule_named("constant"),
        .rate = 1,
        .batch = problem->profile.rows,
        .sampling = defaults.steps.sampling,
        .seed = settings->steps.seed,
    };
    settings->parallel.mode = defaults.parallel.mode;
    settings->stop.epochs = 0;
}

bool drove_settle_finish(struct problem *problem, const struct job *job, drove_error *error)
{
    struct stop_settings *stop = &problem->settings.stop;

    if (problem->solver == NULL) {
        stop->tolerance = 0;
        return true;
    }

    const struct solve_needs needs = needs_of(problem);

    if (!ranks_agree(job->ranks, drove_memory_require(needs.bytes, "full-batch steps", error),
                     error)) {
        if (is_asked_to_finish(&job->settings) || job->resume_path != NULL) {
            return false;
        }
        drove_warn(&job->warnings, "%s; the run will stop short, with SGD alone", error->message);
        *error = (drove_error){0};
        problem->solver = NULL;
        problem->takes_steps = true;
        return true;
    }

    stop->tolerance = stop->tolerance > 0 ? stop->tolerance : DEFAULT_TOLERANCE;
    stop->passes = !problem->takes_steps && stop->epochs > 0 ? stop->epochs : needs.most_passes;
    if (!problem->takes_steps) {
        describe_passes(problem);
    }
    return true;
}

size_t drove_threads_to_finish(const struct problem *problem)
{
    if (problem->solver == NULL) {
        return 1;
    }

    const double own_share = (double)problem->training.count / (double)problem->profile.rows;
    const double seconds = needs_of(problem).pass_seconds * own_share;

    return seconds < LEAST_PASS_SECONDS
               ? 1
               : clamp((size_t)(seconds / LEAST_SHARE_SECONDS), 1, MAX_WORKERS);
}
