/* Schedules: the share of the initial rate that a step takes. */
#ifndef DROVE_OPTIM_SCHEDULE_H
#define DROVE_OPTIM_SCHEDULE_H

#include <stdbool.h>

/* Times are in epochs, and count from the end of the warm-up. */
struct schedule {
    const char *name;
    double (*share)(double elapsed, double total);
    bool halves_on_plateau;
};

/* Ends with NULL. */
extern const struct schedule *const drove_schedules[];

/* NULL for an unknown name. */
const struct schedule *drove_schedule_named(const char *name);

/* For the step that runs from `start` to `end` of `total` epochs. */
double drove_schedule_share(const struct schedule *schedule, double warmup, double start,
                            double end, double total);

#endif
