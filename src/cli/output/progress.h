/* A run as it goes, for a person: what was chosen, a line for an epoch, and on a terminal a bar. */
#ifndef DROVE_CLI_OUTPUT_PROGRESS_H
#define DROVE_CLI_OUTPUT_PROGRESS_H

#include <drove.h>
#include <stdbool.h>

/* Starts as {0}. Times are by the clock. */
struct display {
    bool introduced;
    double started;
    double first_fraction; /* above 0 in a resumed run */
    double line_printed;
    double bar_drawn;
};

void show_progress(struct display *display, const drove_report *report);

/* The result, on standard output. */
void show_result(const drove_report *report);

#endif
