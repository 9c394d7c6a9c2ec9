#include "train/step/timing.h"

#include "train/plan/threads.h"

#include <math.h>

#define CLOCK_TRIALS 16

/* A timed step reads the clock some ten times. */
#define SECONDS_BETWEEN_TIMED_STEPS 50e-6
#define STEPS_BETWEEN_TIMED_STEPS 7
#define FEWEST_TIMED_STEPS 8 /* in an epoch */

struct stopwatch drove_stopwatch(const struct plan *plan)
{
    if (!plan->measures.time_shares) {
        return (struct stopwatch){0};
    }

    /* Workers that draw chunks of their own divide the steps among them. */
    const size_t workers = plan->division.chunk_rows > 0 ? plan->workers : 1;
    const size_t steps = plan->total_rows / plan->settings.steps.batch / workers;
    const size_t stride = (size_t)(SECONDS_BETWEEN_TIMED_STEPS / drove_step_seconds(plan->problem));
    struct stopwatch stopwatch = {
        .stride = clamp(steps / FEWEST_TIMED_STEPS, 1, stride + STEPS_BETWEEN_TIMED_STEPS),
        .overhead = INFINITY,
    };

    for (size_t i = 0; i < CLOCK_TRIALS; i++) {
        const double before = seconds_now();

        stopwatch.overhead = fmin(stopwatch.overhead, seconds_now() - before);
    }
    return stopwatch;
}
