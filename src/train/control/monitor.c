#include "train/control/monitor.h"

#include "train/control/checkpoint.h"

#include <math.h>

#define POLL_SECONDS 0.05
#define MOST_GROWTH 4.0

/* What the ranks must agree on. The largest of each counts, so a rank with nothing to say gives -1.
 */
enum control_message {
    MESSAGE_HALT,
    MESSAGE_RATE,
    MESSAGE_MOMENTUM,
    MESSAGE_INTERVAL,
    MESSAGE_COUNT,
};

static enum halt choose_halt(const struct control *control, enum verdict verdict)
{
    if (verdict != GO_ON) {
        return verdict == INTERRUPT ? HALT_INTERRUPTED : HALT_BY_OBSERVER;
    }
    if (seconds_now() - control->monitor.run_started >= control->plan.settings.stop.max_seconds) {
        return HALT_OUT_OF_TIME;
    }
    return drove_checkpoint_is_due(control) ? HALT_TO_SAVE : HALT_NONE;
}

static void heed(struct control *control, const double message[MESSAGE_COUNT])
{
    if (message[MESSAGE_RATE] >= 0) {
        control->state.rate.initial = message[MESSAGE_RATE];
        control->state.rate.is_automatic = false;
    }
    if (message[MESSAGE_MOMENTUM] >= 0) {
        control->state.rate.momentum = message[MESSAGE_MOMENTUM];
    }
    control->monitor.interval = (size_t)message[MESSAGE_INTERVAL];
    control->halt = (enum halt)fmax(message[MESSAGE_HALT], control->halt);
}

/* Of a run that has both, SGD counts as the first half and the passes as the second. */
static struct progress progress_of_run(const struct control *control)
{
    const struct problem *problem = control->plan.problem;
    struct progress progress = control->monitor.progress;

    if (progress.pass == 0) {
        progress.rate = control->shared.workers[0]->updater.step.rate;
        progress.momentum = control->state.rate.momentum;
    }
    if (problem->takes_steps && problem->solver != NULL) {
        progress.fraction = (progress.fraction + (progress.pass > 0)) / 2;
    }
    return progress;
}

/* Together with `ranks`, which is NULL to go it alone. Returns whether the run was steered. */
static bool consult_observer(struct control *control, const struct ranks *ranks, double interval)
{
    const struct observer *observer = &control->job->observer;
    const bool steers = rank_index(control->job->ranks) == 0;
    struct steering steering = {GO_ON, NAN, NAN};

    if (observer->observe != NULL) {
        const struct progress progress = progress_of_run(control);

        observer->observe(observer->context, &progress, &steering);
    }

    double message[MESSAGE_COUNT] = {
        [MESSAGE_HALT] = choose_halt(control, steering.verdict),
        [MESSAGE_RATE] = steers ? fmax(steering.rate, -1) : -1,
        [MESSAGE_MOMENTUM] = steers ? fmax(steering.momentum, -1) : -1,
        [MESSAGE_INTERVAL] = rank_index(ranks) == 0 ? interval : -1,
    };

    sum_over_ranks(ranks, message, MESSAGE_COUNT, LARGEST_OF_DOUBLES);
    heed(control, message);
    return message[MESSAGE_RATE] >= 0 || message[MESSAGE_MOMENTUM] >= 0;
}

static bool poll_with(struct control *control, const struct ranks *ranks, size_t position)
{
    struct monitor *monitor = &control->monitor;
    const double now = seconds_now();
    const double share = (double)position / (double)control->plan.total_rows;
    const double wanted = fmin(POLL_SECONDS, control->plan.settings.stop.max_seconds / 20);
    const double growth = fmin(wanted / (now - monitor->last_time), MOST_GROWTH);

    control->monitor.progress = drove_blank_progress(control);
    control->monitor.progress.epoch = (size_t)control->state.epoch + 1;
    control->monitor.progress.fraction =
        ((double)control->state.epoch + share) / (double)control->plan.settings.stop.epochs;
    control->monitor.progress.seconds += now - monitor->epoch_started;

    const bool was_steered = consult_observer(
        control, ranks, ceil((double)(position - monitor->last_position) * growth));

    monitor->last_time = now;
    monitor->last_position = position;
    control->epoch.poll.due = position + monitor->interval;
    control->epoch.poll.must_stop = control->halt != HALT_NONE;
    return was_steered;
}

static void poll(void *context, size_t position)
{
    struct control *control = context;

    poll_with(control, control->job->ranks, position);
}

static void poll_alone(void *context, size_t position)
{
    struct control *control = context;

    if (poll_with(control, NULL, position)) {
        control->epoch.poll.must_stop = true;
    }
}

/* Any rank's halt holds for all, and so does the steering of rank 0. */
static void agree(void *context)
{
    struct control *control = context;
    const struct learning_rate *rate = &control->state.rate;
    const bool steers = rank_index(control->job->ranks) == 0;
    double message[MESSAGE_COUNT] = {
        [MESSAGE_HALT] = control->halt,
        [MESSAGE_RATE] = steers && !rate->is_automatic ? rate->initial : -1,
        [MESSAGE_MOMENTUM] = steers ? rate->momentum : -1,
        [MESSAGE_INTERVAL] = (double)control->monitor.interval,
    };

    sum_over_ranks(control->job->ranks, message, MESSAGE_COUNT, LARGEST_OF_DOUBLES);
    heed(control, message);
}

void drove_monitor_begin_epoch(struct control *control)
{
    struct monitor *monitor = &control->monitor;

    monitor->interval = larger(monitor->interval, 1);
    monitor->last_position = (size_t)control->state.position;
    control->epoch.poll.due = monitor->last_position + monitor->interval;
    control->epoch.poll.must_stop = false;
    control->epoch.poll.call = poll;
    control->epoch.poll.call_alone = poll_alone;
    control->epoch.poll.agree = agree;
    control->epoch.poll.monitor = control;
    monitor->last_time = monitor->epoch_started = seconds_now();
}

void drove_monitor_end_epoch(struct control *control)
{
    control->state.seconds += seconds_now() - control->monitor.epoch_started;
}

void drove_report_epoch(struct control *control)
{
    consult_observer(control, control->job->ranks, (double)control->monitor.interval);
}

struct progress drove_blank_progress(const struct control *control)
{
    return (struct progress){
        .settings = &control->plan.settings,
        .epoch = (size_t)control->state.epoch,
        .fraction =
            (double)control->state.epoch / (double)larger(control->plan.settings.stop.epochs, 1),
        .seconds = control->state.seconds,
        .examples_per_second = NAN,
        .loss = NAN,
        .objective = NAN,
        .gap = NAN,
        .gradient_norm = NAN,
        .validation_loss = NAN,
        .validation_score = NAN,
    };
}
