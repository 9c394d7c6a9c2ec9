/* Training from start to end: prepare the problem, let a team run the epochs and the full-batch
 * passes, hand over the model. */
#include "train/train.h"

#include "base/output.h"
#include "train/control/result.h"
#include "train/control/setup.h"
#include "train/epochs.h"
#include "train/finish.h"
#include "train/modes/mode.h"
#include "train/options/record.h"
#include "train/plan/advice.h"
#include "train/plan/finishing.h"
#include "train/plan/threads.h"
#include "train/update/blend.h"

#include <math.h>

struct run {
    const struct problem *problem;
    struct control control;
};

static void work(const struct member *member, void *context)
{
    struct run *run = context;
    struct control *control = &run->control;
    struct worker *worker = drove_join_run(control, run->problem, member);

    if (worker == NULL) {
        return;
    }
    if (starts_with_sgd(run->problem)) {
        drove_run_epochs(control, worker);
    }
    if (control->halt == HALT_NONE && run->problem->solver != NULL) {
        drove_run_finish(control, worker);
    } else if (control->halt != HALT_FAILED && control->job->wants_gap) {
        drove_find_gap(control, worker);
    }
}

/* Ranks on one host divide its cores among them. */
static size_t ranks_on_host(const struct job *job)
{
    return job->ranks != NULL ? larger(job->ranks->count_on_host, 1) : 1;
}

static size_t count_threads(const struct problem *problem, const struct job *job)
{
    const struct parallel_settings *parallel = &problem->settings.parallel;

    if (parallel->threads > 0) {
        return parallel->threads;
    }

    const bool shares_steps = problem->takes_steps && drove_is_worth_a_team(problem);
    const size_t for_passes = drove_threads_to_finish(problem);

    if (!shares_steps && for_passes == 1) {
        return 1;
    }

    const size_t cores = larger(drove_usable_cores() / ranks_on_host(job), 1);
    const size_t for_steps =
        shares_steps ? parallel->mode->choose_threads(problem, cores, &job->warnings) : 1;

    return larger(for_steps, smaller(for_passes, cores));
}

/* One parallel region lasts the whole run. */
static bool run_team(struct run *run, const struct job *job, drove_error *error)
{
    const struct parallel_settings *parallel = &run->problem->settings.parallel;
    struct team_job team = {
        .workers = parallel->simulate ? 1 : parallel->threads,
        .pinning = parallel->pinning,
        .warnings = job->warnings,
        .work = work,
        .context = run,
        .cpus = run->control.report->cpus,
    };

    team.pinning.part = job->ranks != NULL ? job->ranks->index_on_host : 0;
    team.pinning.parts = ranks_on_host(job);

    /* The other ranks wait to hear whether this one's team has started. */
    if (!drove_team_run(&team, error)) {
        return ranks_agree(job->ranks, false, error);
    }
    return run->control.halt != HALT_FAILED;
}

static bool descend(struct problem *problem, const struct job *job, struct report *report,
                    drove_error *error)
{
    struct run run = {problem, {.job = job, .report = report, .error = error, .pool.error = error}};

    *report = (struct report){.gap = NAN};
    drove_advise(problem, job);
    problem->settings.parallel.threads = count_threads(problem, job);

    const bool succeeded = run_team(&run, job, error);

    if (succeeded) {
        drove_fill_report(&run.control);
    }
    if (!run.control.finish.is_reported) {
        problem->measured = (struct weight_curvature){0};
    }
    drove_control_free(&run.control);
    return succeeded;
}

/* Where no solver has weighed the old rows against the new, it is done now. */
static bool weigh_evidence(struct problem *problem, const struct job *job,
                           struct evidence *evidence, drove_error *error)
{
    const struct evidence_sources sources = {
        .model = &problem->model,
        .counts = &problem->counts,
        .inheritance = &problem->inheritance,
        .frequencies = problem->profile.frequencies,
        .threads = problem->settings.parallel.simulate ? 1 : problem->settings.parallel.threads,
        .curvature = problem->measured,
    };

    if (job->update != NULL && sources.curvature.diagonal == NULL) {
        drove_blend(&problem->model, sources.inheritance, sources.counts, sources.frequencies);
    }
    return problem->model.settings.kind->project != NULL ||
           ranks_agree(job->ranks, drove_gather_evidence(evidence, &sources, error), error);
}

/* Full-batch passes leave nothing for it to do. */
static bool touch_up(struct problem *problem, const struct job *job, const struct report *report,
                     drove_error *error)
{
    const struct model_kind *kind = problem->model.settings.kind;

    return kind->finish == NULL || report->passes > 0 ||
           kind->finish(&problem->model, &problem->training, problem->settings.parallel.kernels,
                        job->ranks, error);
}

/* The predictor takes over the problem's model and scaling. */
static bool hand_over(struct problem *problem, const struct job *job, struct predictor *predictor,
                      drove_error *error)
{
    if (!ranks_agree(job->ranks,
                     drove_schema_copy(&predictor->schema, &problem->training.data->schema, error),
                     error)) {
        return false;
    }

    drove_record_options(job, &problem->settings, &predictor->options);
    predictor->model = problem->model;
    predictor->scaling = problem->scaling;
    problem->model.parameters = NULL;
    problem->scaling = (struct scaling){0};
    return true;
}

/* A path that cannot be written is found before the work that it would have saved. */
static bool check_checkpoint_path(const struct job *job, drove_error *error)
{
    return job->checkpoint_path == NULL ||
           ranks_agree(job->ranks,
                       rank_index(job->ranks) > 0 ||
                           drove_output_probe(job->checkpoint_path, error),
                       error);
}

bool drove_train(const struct job *job, struct predictor *predictor, struct report *report,
                 drove_error *error)
{
    struct problem problem = {0};

    *predictor = (struct predictor){0};

    const bool succeeded =
        check_checkpoint_path(job, error) && drove_problem_prepare(&problem, job, error) &&
        descend(&problem, job, report, error) &&
        weigh_evidence(&problem, job, &predictor->evidence, error) &&
        touch_up(&problem, job, report, error) && hand_over(&problem, job, predictor, error);

    if (!succeeded) {
        drove_predictor_free(predictor);
        *predictor = (struct predictor){0};
    }
    drove_problem_free(&problem);
    return succeeded;
}
