/* From a scaling study's timings to its conclusions. All of a setting's figures are those of one
 * run, the median in time, so they agree with each other and with its curve. */
#include "study/scale/sweep.h"

#include <math.h>
#include <stdlib.h>

#define TARGET_MARGIN 0.01

static int by_rising_time(const void *left, const void *right)
{
    const double a = ((const struct timing *)left)->seconds_per_epoch;
    const double b = ((const struct timing *)right)->seconds_per_epoch;

    return (a > b) - (a < b);
}

static void choose_median(struct setting *setting, size_t repeats)
{
    struct timing *timings = setting->timings;

    setting->median = NULL;
    setting->spread = NAN;
    setting->examples_per_second = NAN;
    if (setting->outcome.status != DROVE_OK) {
        return;
    }

    qsort(timings, repeats, sizeof *timings, by_rising_time);
    setting->median = &timings[(repeats - 1) / 2];
    setting->examples_per_second =
        (double)setting->median->rows / setting->median->seconds_per_epoch;
    if (repeats > 1) {
        setting->spread = (timings[repeats - 1].seconds_per_epoch - timings[0].seconds_per_epoch) /
                          setting->median->seconds_per_epoch;
    }
}

static double final_loss(const struct sweep *sweep, const struct setting *setting)
{
    if (setting->median == NULL) {
        return INFINITY;
    }
    return sweep->by_validation ? setting->median->validation_loss : setting->median->objective;
}

static double default_target(const struct sweep *sweep)
{
    double lowest = INFINITY;

    for (size_t i = 0; i < sweep->count; i++) {
        if (sweep->settings[i].serial == i) {
            lowest = fmin(lowest, final_loss(sweep, &sweep->settings[i]));
        }
    }
    return isfinite(lowest) ? lowest + TARGET_MARGIN * fabs(lowest) : NAN;
}

static void compare(const struct sweep *sweep, size_t cores, struct setting *setting)
{
    const struct timing *median = setting->median;
    const bool simulated = setting->options.train.parallel.simulate;

    setting->speedup = NAN;
    setting->efficiency = NAN;
    setting->epochs_to_target = NAN;
    setting->seconds_to_target = NAN;
    if (median == NULL) {
        return;
    }

    if (!simulated) {
        setting->speedup =
            setting->examples_per_second / sweep->settings[setting->serial].examples_per_second;
        setting->efficiency = setting->speedup / (double)median->threads;
        setting->oversubscribed = median->threads > cores;
    }
    for (size_t i = 0; i < median->moment_count; i++) {
        if (median->moments[i].loss <= sweep->target) {
            setting->epochs_to_target = (double)(i + 1);
            setting->seconds_to_target = median->moments[i].seconds;
            return;
        }
    }
}

/* The clock says nothing about simulated workers, so with any of those, epochs count. */
static bool is_better(const struct sweep *sweep, bool by_epochs, const struct setting *a,
                      const struct setting *b)
{
    const double a_needs = fmin(by_epochs ? a->epochs_to_target : a->seconds_to_target, INFINITY);
    const double b_needs = fmin(by_epochs ? b->epochs_to_target : b->seconds_to_target, INFINITY);

    if (a->listed != b->listed) {
        return a->listed;
    }
    return a_needs != b_needs ? a_needs < b_needs : final_loss(sweep, a) < final_loss(sweep, b);
}

void drove_sweep_summarise(struct sweep *sweep, double target, size_t cores)
{
    bool by_epochs = false;

    for (size_t i = 0; i < sweep->count; i++) {
        choose_median(&sweep->settings[i], sweep->repeats);
        by_epochs = by_epochs || sweep->settings[i].options.train.parallel.simulate;
    }
    sweep->target = isnan(target) ? default_target(sweep) : target;

    sweep->best = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        compare(sweep, cores, &sweep->settings[i]);
        if (is_better(sweep, by_epochs, &sweep->settings[i], &sweep->settings[sweep->best])) {
            sweep->best = i;
        }
    }
}
