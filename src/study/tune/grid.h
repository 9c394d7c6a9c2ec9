/* Every combination of some options' values. */
#ifndef DROVE_STUDY_TUNE_GRID_H
#define DROVE_STUDY_TUNE_GRID_H

#include "api/options.h"

/* The most combinations that one study runs. */
#define MAX_COMBINATIONS 10000

struct axis {
    const char *name;
    size_t count;
    const char *const *values; /* as typed */
};

/* Combinations are numbered with the last axis changing fastest. */
struct grid {
    size_t count;
    struct axis axes[MAX_OPTIONS];
};

/* A double, since it can be vast. */
double drove_grid_size(const struct grid *grid);

/* Which of an axis' values a combination has. */
size_t drove_grid_place(const struct grid *grid, size_t axis, size_t combination);

/* NULL if the option has no axis. */
const struct axis *drove_grid_axis(const struct grid *grid, const char *name);

/* A copy of `base` with one combination's values. Release it also after a failure. */
bool drove_grid_options(const struct grid *grid, size_t combination,
                        const struct drove_options *base, struct drove_options *options,
                        drove_error *error);

/* A run that diverged or was refused says something about its settings, and the study goes on. */
static inline bool is_a_finding(drove_status status)
{
    return status == DROVE_OK || status == DROVE_DIVERGED || status == DROVE_BAD_OPTION;
}

#endif
