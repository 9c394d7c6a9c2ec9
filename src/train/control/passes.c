#include "train/control/passes.h"

#include "train/control/checkpoint.h"
#include "train/control/finish_checkpoint.h"
#include "train/control/monitor.h"
#include "train/plan/finishing.h"

#include <math.h>

static struct standing standing_of(const struct control *control)
{
    return control->plan.problem->solver->standing(solver_state(control, 0));
}

void drove_begin_finish(struct control *control)
{
    const struct solver *solver = control->plan.problem->solver;
    const struct crew crew = crew_of(control);
    struct finish *finish = &control->finish;

    if (!starts_with_sgd(control->plan.problem)) {
        drove_checkpoint_begin(control);
        control->monitor.run_started = seconds_now();
    }
    if (control->halt == HALT_FAILED) {
        return;
    }

    control->monitor.epoch_started = seconds_now();
    finish->task = drove_solve_task(control->plan.problem);
    finish->pool.error = control->error;
    finish->state_stride = round_up(solver->state_size, 2 * CACHE_LINE);
    finish->states = drove_pool_take(&finish->pool, crew.workers, finish->state_stride);
    finish->first_state = drove_pool_take(&finish->pool, 1, solver->state_size);
    if (!finish->pool.failed) {
        solver->take(finish->first_state, &finish->task, &crew, &finish->pool);
    }
    if (go_on_if(control, !finish->pool.failed) && resumes_finish(control->plan.problem)) {
        drove_resume_finish(control);
    }
}

static bool meets_target(const struct control *control, const struct standing *standing)
{
    return standing->objective * loss_unit(control->plan.problem) <=
           control->plan.settings.stop.target_loss;
}

static void note_ending(struct control *control, const struct standing *standing)
{
    control->finish.has_ended = standing->ending != SOLVE_GOES_ON ||
                                standing->passes >= control->plan.settings.stop.passes ||
                                meets_target(control, standing);
}

/* Each pass gains about as many digits as the last, so the digits show how far the run has come. */
static double fraction_done(struct control *control, const struct standing *standing)
{
    struct finish *finish = &control->finish;
    const double by_budget = (double)standing->passes / (double)control->plan.settings.stop.passes;

    finish->first_distance = fmax(finish->first_distance, standing->distance);

    const double by_digits = log(finish->first_distance / standing->distance) /
                             log(finish->first_distance / finish->task.tolerance);

    finish->fraction = fmax(finish->fraction, fmin(fmax(by_digits, by_budget), 0.99));
    return finish->has_ended ? 1 : finish->fraction;
}

static struct progress progress_at(struct control *control, const struct standing *standing,
                                   size_t pass)
{
    struct progress progress = drove_blank_progress(control);

    progress.pass = pass;
    progress.epoch += pass;
    progress.fraction = fraction_done(control, standing);
    progress.rate = standing->passes > 0 ? standing->step : 1;
    return progress;
}

static bool is_sound(struct control *control, const struct standing *standing)
{
    return drove_check_workers(control) &&
           go_on_if(control, drove_view_intact(control->plan.rows, control->error)) &&
           go_on_if(control, isfinite(standing->objective) ||
                                 FAIL(control->error, DROVE_DIVERGED,
                                      "the objective is not a finite number; try another --scale"));
}

void drove_announce_finish(struct control *control)
{
    const struct standing standing = standing_of(control);

    if (is_sound(control, &standing)) {
        note_ending(control, &standing);
        drove_monitor_end_epoch(control);
        control->monitor.progress = progress_at(control, &standing, standing.passes + 1);
        drove_report_epoch(control);
        control->halt = control->halt == HALT_TO_SAVE ? HALT_NONE : control->halt;
        if (control->halt == HALT_NONE && !control->finish.has_ended) {
            drove_checkpoint_hold(control);
        }
        control->monitor.epoch_started = seconds_now();
    }
}

void drove_end_pass(struct control *control)
{
    const struct standing standing = standing_of(control);
    const double unit = loss_unit(control->plan.problem);
    const double before = control->state.seconds;
    struct progress *progress = &control->monitor.progress;

    drove_checkpoint_hold(control);
    drove_monitor_end_epoch(control);
    if (is_sound(control, &standing)) {
        note_ending(control, &standing);
        *progress = progress_at(control, &standing, standing.passes);
        progress->epoch_ended = true;
        progress->examples_per_second =
            (double)control->plan.total_rows / (control->state.seconds - before);
        progress->loss = standing.loss * unit;
        progress->gap = standing.gap;
        progress->gradient_norm = standing.gradient_norm;
    }
}

void drove_judge_pass(struct control *control)
{
    struct finish *finish = &control->finish;

    finish->must_save = false;
    if (control->halt == HALT_FAILED || !drove_check_workers(control)) {
        return;
    }
    control->monitor.progress.objective =
        standing_of(control).objective * loss_unit(control->plan.problem);
    drove_report_epoch(control);

    /* Only the first rank knows when it last saved. An interrupted run saves as it leaves. */
    int64_t is_due =
        control->halt != HALT_NONE || finish->has_ended || drove_checkpoint_pays(control);

    if (control->job->checkpoint_path != NULL && control->halt != HALT_INTERRUPTED) {
        sum_over_ranks(control->job->ranks, &is_due, 1, SUM_INT64S);
        finish->must_save = is_due > 0;
    }
    control->monitor.epoch_started = seconds_now();
}

static enum ending ending_of(const struct control *control, const struct standing *standing)
{
    if (standing->ending != SOLVE_GOES_ON) {
        return standing->ending == SOLVE_CONVERGED ? ENDED_AT_TOLERANCE : ENDED_BY_ROUNDING;
    }
    if (control->halt == HALT_NONE) {
        return standing->passes < control->plan.settings.stop.passes ? ENDED_TARGET_MET
                                                                     : ENDED_ALL_PASSES;
    }
    return control->halt == HALT_OUT_OF_TIME ? ENDED_OUT_OF_TIME : ENDED_BY_OBSERVER;
}

void drove_report_finish(struct control *control)
{
    const struct standing standing = standing_of(control);
    struct report *report = control->report;

    drove_monitor_end_epoch(control);
    if (is_sound(control, &standing)) {
        control->finish.is_reported = true;
        report->ending = ending_of(control, &standing);
        report->passes = (size_t)standing.passes;
        report->gap = standing.gap;
        report->converged = standing.ending == SOLVE_CONVERGED;
        report->best_epoch = 0;
        report->objective = standing.objective * loss_unit(control->plan.problem);
        report->validation_loss = control->monitor.progress.validation_loss;
        report->validation_score = control->monitor.progress.validation_score;
    }
}
