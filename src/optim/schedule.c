#include "optim/schedule.h"

#include <math.h>
#include <string.h>

static double constant(double elapsed, double total)
{
    (void)elapsed;
    (void)total;
    return 1;
}

static double linear(double elapsed, double total)
{
    return 1 - elapsed / total;
}

static double cosine(double elapsed, double total)
{
    return (1 + cos(M_PI * elapsed / total)) / 2;
}

static double inverse(double elapsed, double total)
{
    (void)total;
    return 1 / (1 + elapsed);
}

static double inverse_root(double elapsed, double total)
{
    return sqrt(inverse(elapsed, total));
}

static double exponential(double elapsed, double total)
{
    return pow(0.01, elapsed / total);
}

const struct schedule *const drove_schedules[] = {
    &(const struct schedule){.name = "constant", .share = constant},
    &(const struct schedule){.name = "linear", .share = linear},
    &(const struct schedule){.name = "cosine", .share = cosine},
    &(const struct schedule){.name = "inverse", .share = inverse},
    &(const struct schedule){.name = "sqrt", .share = inverse_root},
    &(const struct schedule){.name = "exponential", .share = exponential},
    &(const struct schedule){.name = "plateau", .share = constant, .halves_on_plateau = true},
    NULL,
};

const struct schedule *drove_schedule_named(const char *name)
{
    const struct schedule *const *schedule = drove_schedules;

    while (*schedule != NULL && strcmp((*schedule)->name, name) != 0) {
        schedule++;
    }
    return *schedule;
}

/* The warm-up is read at a step's end and the decay at its start, so no step has a rate of 0. */
double drove_schedule_share(const struct schedule *schedule, double warmup, double start,
                            double end, double total)
{
    if (start < warmup) {
        return fmin(end / warmup, 1);
    }
    return schedule->share(start - warmup, total - warmup);
}
