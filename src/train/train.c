#include "train/train.h"

#include "base/output.h"
#include "train/advice.h"
#include "train/epochs.h"
#include "train/judge.h"
#include "train/options/record.h"
#include "train/threads.h"

#include <math.h>

static void work(const struct member *member, void *context)
{
    struct run *run = context;
    struct worker *worker = drove_run_join(run, member);

    if (worker != NULL) {
        drove_run_epochs(run, worker);
    }
}

/* One parallel region lasts the whole run. Ranks on one host divide its cores among them. */
static bool run_team(struct run *run)
{
    const struct ranks *ranks = run->ranks;
    struct parallel_settings *parallel = &run->problem->settings.parallel;
    const size_t neighbours = ranks != NULL ? larger(ranks->count_on_host, 1) : 1;

    if (parallel->threads == 0) {
        parallel->threads = drove_choose_threads(
            run->problem, larger(drove_usable_cores() / neighbours, 1), &run->job->warnings);
    }

    struct team_job team = {
        .workers = parallel->simulate ? 1 : parallel->threads,
        .pinning = parallel->pinning,
        .warnings = run->job->warnings,
        .work = work,
        .context = run,
        .cpus = run->report->cpus,
    };

    team.pinning.part = ranks != NULL ? ranks->index_on_host : 0;
    team.pinning.parts = neighbours;

    /* The other ranks' teams first meet in an agreement, which a team that never starts must join.
     */
    if (!drove_team_run(&team, run->error)) {
        return ranks_agree(ranks, false, run->error);
    }
    return run->halt != HALT_FAILED;
}

static void report_measures(const struct run *run, struct report *report)
{
    double sums[PHASE_COUNT + 2] = {0};
    double total = 0;

    for (size_t i = 0; i < run->worker_count; i++) {
        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            sums[phase] += fmax(run->workers[i]->stopwatch.seconds[phase], 0);
        }
        sums[PHASE_COUNT] += run->workers[i]->staleness;
        sums[PHASE_COUNT + 1] += run->workers[i]->stale_steps;
    }
    sum_over_ranks(run->ranks, sums, COUNT_OF(sums), SUM_DOUBLES);

    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        total += sums[phase];
    }
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        report->shares[phase] = total > 0 ? sums[phase] / total : NAN;
    }
    report->staleness = sums[PHASE_COUNT + 1] > 0 ? sums[PHASE_COUNT] / sums[PHASE_COUNT + 1] : NAN;
}

static void fill_report(const struct run *run, struct report *report)
{
    report->settings = *run->settings;
    if (run->course.retreats > 0) {
        report->settings.steps.rate = run->course.rate;
    }
    report->rows = run->problem->profile.rows;
    report->epochs = (size_t)run->course.epoch;
    report->train_seconds = run->course.seconds;
    report->ending = (enum ending)run->course.ending;
    if (!has_ended(run)) {
        report->ending = run->halt == HALT_OUT_OF_TIME ? ENDED_OUT_OF_TIME : ENDED_BY_OBSERVER;
    }

    for (size_t i = 1; run->settings->parallel.simulate && i < run->settings->parallel.threads;
         i++) {
        report->cpus[i] = report->cpus[0];
    }
    report_measures(run, report);
}

static void warn_of_missed_target(const struct job *job, const struct report *report)
{
    const double target = job->settings.stop.target_loss;

    if (report->ending == ENDED_ALL_EPOCHS && report->objective > target) {
        drove_warn(&job->warnings, "--target-loss %g was not reached in %zu epochs", target,
                   report->epochs);
    }
}

static bool descend(struct problem *problem, const struct job *job, struct report *report,
                    drove_error *error)
{
    struct run run = {
        .job = job,
        .ranks = job->ranks,
        .problem = problem,
        .settings = &problem->settings,
        .model = &problem->model,
        .report = report,
        .error = error,
        .pool.error = error,
    };

    drove_advise(problem, job);

    const bool succeeded = run_team(&run);

    if (succeeded) {
        fill_report(&run, report);
        warn_of_missed_target(job, report);
    }
    drove_run_free(&run);
    return succeeded;
}

/* The predictor takes over the problem's model and scaling. */
static bool hand_over(struct problem *problem, const struct job *job, struct predictor *predictor,
                      drove_error *error)
{
    const struct model_kind *kind = problem->model.settings.kind;

    if (kind->finish != NULL &&
        !kind->finish(&problem->model, &problem->training, problem->settings.parallel.kernels,
                      job->ranks, error)) {
        return false;
    }
    if (!ranks_agree(job->ranks,
                     drove_schema_copy(&predictor->schema, &problem->training.data->schema, error),
                     error)) {
        drove_schema_free(&predictor->schema);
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
        descend(&problem, job, report, error) && hand_over(&problem, job, predictor, error);

    drove_problem_free(&problem);
    return succeeded;
}
