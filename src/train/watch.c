#include "train/watch.h"

#include "train/checkpoint.h"

#include <math.h>

#define WATCH_SECONDS 0.05
#define MOST_GROWTH 4.0

/* What the ranks must agree on. The largest of each counts, so those with no say give -1. */
enum motion {
    MOTION_HALT,
    MOTION_RATE,
    MOTION_MOMENTUM,
    MOTION_INTERVAL,
    MOTION_COUNT,
};

void drove_watch_begin(struct run *run)
{
    struct watch *watch = &run->watch;

    watch->interval = larger(watch->interval, 1);
    watch->last_position = (size_t)run->course.position;
    watch->position = watch->last_position + watch->interval;
    watch->last_time = watch->epoch_started = seconds_now();
}

void drove_watch_end(struct run *run)
{
    run->course.seconds += seconds_now() - run->watch.epoch_started;
}

static enum halt choose_halt(const struct run *run, enum verdict verdict)
{
    if (verdict != GO_ON) {
        return verdict == INTERRUPT ? HALT_INTERRUPTED : HALT_BY_OBSERVER;
    }
    if (seconds_now() - run->watch.run_started >= run->settings->stop.max_seconds) {
        return HALT_OUT_OF_TIME;
    }
    return drove_checkpoint_is_due(run) ? HALT_TO_SAVE : HALT_NONE;
}

static void consult(struct run *run, double interval)
{
    const struct observer *observer = &run->job->observer;
    const bool steers = rank_index(run->ranks) == 0;
    struct steering steering = {GO_ON, NAN, NAN};

    run->progress.rate = run->workers[0]->updater.step.rate;
    run->progress.momentum = run->course.momentum;
    if (observer->observe != NULL) {
        observer->observe(observer->context, &run->progress, &steering);
    }

    double motions[MOTION_COUNT] = {
        [MOTION_HALT] = choose_halt(run, steering.verdict),
        [MOTION_RATE] = steers ? fmax(steering.rate, -1) : -1,
        [MOTION_MOMENTUM] = steers ? fmax(steering.momentum, -1) : -1,
        [MOTION_INTERVAL] = steers ? interval : -1,
    };

    sum_over_ranks(run->ranks, motions, MOTION_COUNT, LARGEST_OF_DOUBLES);
    if (motions[MOTION_RATE] >= 0) {
        run->course.rate = motions[MOTION_RATE];
        run->course.may_retreat = false;
    }
    if (motions[MOTION_MOMENTUM] >= 0) {
        run->course.momentum = motions[MOTION_MOMENTUM];
    }
    run->watch.interval = (size_t)motions[MOTION_INTERVAL];
    run->halt = (enum halt)fmax(motions[MOTION_HALT], run->halt);
}

void drove_look_up(struct run *run, size_t position)
{
    struct watch *watch = &run->watch;
    const double now = seconds_now();
    const double share = (double)position / (double)run->problem->profile.rows;
    const double wanted = fmin(WATCH_SECONDS, run->settings->stop.max_seconds / 20);
    const double growth = fmin(wanted / (now - watch->last_time), MOST_GROWTH);

    run->progress = drove_blank_progress(run);
    run->progress.epoch = (size_t)run->course.epoch + 1;
    run->progress.fraction =
        ((double)run->course.epoch + share) / (double)run->settings->stop.epochs;
    run->progress.seconds += now - watch->epoch_started;
    consult(run, ceil((double)(position - watch->last_position) * growth));

    watch->last_time = now;
    watch->last_position = position;
    watch->position = position + watch->interval;
}

void drove_report_epoch(struct run *run)
{
    consult(run, (double)run->watch.interval);
}

struct progress drove_blank_progress(const struct run *run)
{
    return (struct progress){
        .settings = run->settings,
        .epoch = (size_t)run->course.epoch,
        .fraction = (double)run->course.epoch / (double)run->settings->stop.epochs,
        .seconds = run->course.seconds,
        .examples_per_second = NAN,
        .loss = NAN,
        .objective = NAN,
        .gradient_norm = NAN,
        .validation_loss = NAN,
        .validation_score = NAN,
    };
}
