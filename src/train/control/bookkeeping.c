#include "train/control/bookkeeping.h"

#include "train/control/baseline.h"
#include "train/control/checkpoint.h"
#include "train/control/monitor.h"

#include <math.h>

void drove_begin_run(struct control *control)
{
    const struct plan *plan = &control->plan;
    struct training_state *state = &control->state;

    state->rate.initial = plan->settings.steps.rate;
    state->rate.momentum = plan->settings.steps.momentum;
    state->rate.is_automatic = plan->problem->rate_is_chosen;
    state->rate.plateau_share = 1;
    state->plateau_loss = INFINITY;
    state->best_loss = INFINITY;
    state->baseline = drove_find_baseline(plan, control->rollback.probe_loss);

    control->epoch.rate = &state->rate;
    control->epoch.restarts = 1;
    control->rollback.action = control->job->resume_path == NULL ? SNAPSHOT_TAKE : SNAPSHOT_KEEP;
    if (drove_check_workers(control)) {
        drove_checkpoint_begin(control);
    }
    control->monitor.run_started = seconds_now();
}

static bool has_reason_to_poll(const struct job *job)
{
    return job->observer.observe != NULL || job->checkpoint_path != NULL ||
           !isnan(job->settings.stop.max_seconds) || rank_count(job->ranks) > 1;
}

void drove_begin_epoch(struct control *control)
{
    struct epoch *epoch = &control->epoch;

    epoch->number = (size_t)control->state.epoch;
    epoch->start = (size_t)control->state.position;
    epoch->sampler = drove_sampler(&control->plan, epoch->number);
    drove_tabulate_order(&epoch->sampler, control->order_table);
    control->rollback.action = SNAPSHOT_KEEP;
    drove_checkpoint_hold(control);
    drove_monitor_begin_epoch(control);
    if (!has_reason_to_poll(control->job)) {
        epoch->poll.due = SIZE_MAX;
    }
}

static void collect_tallies(struct control *control)
{
    struct tally *tally = &control->state.tally;
    struct tally fresh = {0};

    for (size_t i = 0; i < control->plan.workers; i++) {
        add_tally(&fresh, &control->shared.workers[i]->tally);
        control->shared.workers[i]->tally = (struct tally){0};
    }
    sum_over_ranks(control->job->ranks, &fresh, sizeof fresh / sizeof(int64_t), SUM_INT64S);
    add_tally(tally, &fresh);
}

void drove_end_epoch(struct control *control)
{
    const double before = control->state.seconds;

    drove_monitor_end_epoch(control);
    control->monitor.progress = drove_blank_progress(control);
    control->monitor.progress.examples_per_second =
        ((double)control->reached - (double)control->state.position) /
        (control->state.seconds - before);
    control->state.position = (int64_t)control->reached;
    control->review = control->reached == control->plan.total_rows ? REVIEW_OPEN : REVIEW_NONE;

    collect_tallies(control);
    go_on_if(control, drove_view_intact(&control->plan.problem->training, control->error));
}
