/* The record of a run's epochs: --log is written as each ends, and --plot afterwards. */
#ifndef DROVE_CLI_OUTPUT_HISTORY_H
#define DROVE_CLI_OUTPUT_HISTORY_H

#include "cli/output/plot.h"

#include <stdio.h>

struct run_log {
    const char *path; /* NULL for no log */
    bool appends;
    FILE *file;
    drove_error failure;
};

/* The file is opened for the first line, so a run that never starts leaves an old log alone.
 * A failure ends the log but not the run, and is reported on closing. */
void log_epoch(struct run_log *log, const drove_report *report);
bool close_log(struct run_log *log, drove_error *error);

#define MAX_CURVE_POINTS 1024

enum curve {
    CURVE_LOSS,
    CURVE_VALIDATION_LOSS,
    CURVE_ACCURACY,
    CURVE_RMSE,
    CURVE_COUNT,
};

/* Starts as {0}. When it is full, every other point goes. */
struct curves {
    size_t epochs;
    size_t halvings;
    size_t count;
    struct point points[CURVE_COUNT][MAX_CURVE_POINTS];
};

void extend_curves(struct curves *curves, const drove_report *report);
bool draw_curves(const struct curves *curves, const char *title, const char *path,
                 drove_error *error);

#endif
