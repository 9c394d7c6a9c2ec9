#include "train/control/result.h"

#include "train/control/averaging.h"
#include "train/control/divergence.h"
#include "train/control/evaluate.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool keeps_best(const struct control *control)
{
    return control->state.best_epoch > 0 && control->state.ending != ENDED_TARGET_MET;
}

static void judge_result(struct control *control)
{
    struct report *report = control->report;

    if (!drove_check_workers(control) ||
        !drove_accept_result(control, control->training_loss,
                             control->monitor.progress.objective)) {
        return;
    }
    report->best_epoch = keeps_best(control) ? (size_t)control->state.best_epoch : 0;
    report->objective = control->monitor.progress.objective;
    report->validation_loss = control->monitor.progress.validation_loss;
    report->validation_score = control->monitor.progress.validation_score;
    control->rollback.action = SNAPSHOT_KEEP;
}

static void copy_to_model(const struct control *control, const struct member *member)
{
    const struct range own = own_parameters(control, member);

    memcpy(control->plan.model->parameters + own.first, drove_estimate(control) + own.first,
           own.count * sizeof(float));
    drove_team_wait(member);
}

bool drove_conclude(struct control *control, struct worker *worker)
{
    drove_update_average(control, worker->member);
    drove_measure(control, worker,
                  keeps_best(control) ? control->plan.model->parameters : drove_estimate(control),
                  true);
    let_leader(control, worker->member, judge_result);
    if (control->halt == HALT_FAILED) {
        return true;
    }

    const bool is_accepted = control->rollback.action != SNAPSHOT_RESTORE;

    if (is_accepted && !keeps_best(control)) {
        copy_to_model(control, worker->member);
    }
    return is_accepted;
}

static void report_measures(const struct control *control, struct report *report)
{
    double sums[PHASE_COUNT + 3] = {0};
    double total = 0;

    for (size_t i = 0; i < control->plan.workers; i++) {
        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            sums[phase] += fmax(control->shared.workers[i]->stopwatch.seconds[phase], 0);
        }
        sums[PHASE_COUNT] += control->shared.workers[i]->staleness;
        sums[PHASE_COUNT + 1] += control->shared.workers[i]->stale_steps;
        sums[PHASE_COUNT + 2] += control->shared.workers[i]->bytes_sent;
    }
    sum_over_ranks(control->job->ranks, sums, COUNT_OF(sums), SUM_DOUBLES);

    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        total += sums[phase];
    }
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        report->shares[phase] = total > 0 ? sums[phase] / total : NAN;
    }
    report->staleness = sums[PHASE_COUNT + 1] > 0 ? sums[PHASE_COUNT] / sums[PHASE_COUNT + 1] : NAN;
    report->bytes_sent = sums[PHASE_COUNT + 2];
}

static void warn_of_missed_target(const struct job *job, const struct report *report)
{
    const double target = job->settings.stop.target_loss;

    if (report->ending == ENDED_ALL_EPOCHS && report->objective > target) {
        drove_warn(&job->warnings, "--target-loss %g was not reached in %zu epochs", target,
                   report->epochs);
    } else if (report->ending == ENDED_AT_TOLERANCE && report->objective > target) {
        drove_warn(&job->warnings, "--target-loss %g was not reached; --tolerance was met first",
                   target);
    }
}

static void warn_of_missed_tolerance(const struct job *job, const struct report *report)
{
    static const char *const causes[] = {
        [ENDED_OUT_OF_TIME] = "the time that --max-seconds allows",
        [ENDED_ALL_PASSES] = "all that are allowed",
        [ENDED_BY_ROUNDING] = "after which rounding lets no step help",
    };
    char distance[64] = "";

    if (report->converged || causes[report->ending] == NULL) {
        return;
    }
    if (isfinite(report->gap)) {
        snprintf(distance, sizeof distance, ", with a gap of %.2g", report->gap);
    }
    drove_warn(&job->warnings,
               "--tolerance %g was not reached in %zu pass%s, %s; the best model is kept%s",
               report->settings.stop.tolerance, report->passes, report->passes == 1 ? "" : "es",
               causes[report->ending], distance);
}

static enum ending ending_of_epochs(const struct control *control)
{
    const bool skips_passes = control->plan.problem->solver != NULL;

    if (has_ended(control) && !skips_passes) {
        return (enum ending)control->state.ending;
    }
    return control->halt == HALT_OUT_OF_TIME ? ENDED_OUT_OF_TIME : ENDED_BY_OBSERVER;
}

void drove_fill_report(const struct control *control)
{
    struct report *report = control->report;

    report->settings = control->plan.settings;
    if (control->state.rollbacks > 0) {
        report->settings.steps.rate = control->state.rate.initial;
    }
    report->checkpoint_failure = control->checkpointing.failure;
    report->rows = control->plan.total_rows;
    report->epochs = (size_t)control->state.epoch;
    report->train_seconds = control->state.seconds;
    if (!control->finish.is_reported) {
        report->ending = ending_of_epochs(control);
    }

    for (size_t i = 1;
         control->plan.settings.parallel.simulate && i < control->plan.settings.parallel.threads;
         i++) {
        report->cpus[i] = report->cpus[0];
    }
    report_measures(control, report);
    warn_of_missed_target(control->job, report);
    if (control->plan.problem->solver != NULL) {
        warn_of_missed_tolerance(control->job, report);
    }
}
