/* Where a worker's time goes. Only some steps are timed, and each then counts for those that were
 * not, which keeps the cost of measuring near one percent. The pieces of a step charge their own
 * time, so the modes that call them hold no stopwatch. */
#ifndef DROVE_TRAIN_STEP_TIMING_H
#define DROVE_TRAIN_STEP_TIMING_H

#include "base/clock.h"
#include "train/plan/plan.h"

/* {0} measures nothing. */
struct stopwatch {
    size_t stride;   /* one step in this many is timed */
    size_t skipped;  /* since the last that was */
    double overhead; /* of reading the clock */
    double weight;   /* 0 while stopped */
    double mark;
    double seconds[PHASE_COUNT];
};

/* One that measures only if the plan asks for it. */
struct stopwatch drove_stopwatch(const struct plan *plan);

/* For something that is timed whenever it happens. */
static inline void time_always(struct stopwatch *stopwatch)
{
    if (stopwatch->stride > 0) {
        stopwatch->weight = 1;
        stopwatch->mark = seconds_now();
    }
}

static inline void time_step(struct stopwatch *stopwatch)
{
    stopwatch->weight = 0;
    if (stopwatch->stride > 0 && ++stopwatch->skipped == stopwatch->stride) {
        stopwatch->skipped = 0;
        stopwatch->weight = (double)stopwatch->stride;
        stopwatch->mark = seconds_now();
    }
}

static inline bool is_timing(const struct stopwatch *stopwatch)
{
    return stopwatch->weight > 0;
}

/* Leaves out the time since the last lap. */
static inline void skip_lap(struct stopwatch *stopwatch)
{
    if (is_timing(stopwatch)) {
        stopwatch->mark = seconds_now();
    }
}

/* Charges the time since the last lap. */
static inline void lap(struct stopwatch *stopwatch, enum phase phase)
{
    if (is_timing(stopwatch)) {
        const double before = stopwatch->mark;

        stopwatch->mark = seconds_now();
        stopwatch->seconds[phase] +=
            stopwatch->weight * (stopwatch->mark - before - stopwatch->overhead);
    }
}

#endif
