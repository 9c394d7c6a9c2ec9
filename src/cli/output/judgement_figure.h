/* The figure of `eval --plot`. */
#ifndef DROVE_CLI_OUTPUT_JUDGEMENT_FIGURE_H
#define DROVE_CLI_OUTPUT_JUDGEMENT_FIGURE_H

#include "models/metrics/metrics.h"

/* Of two classes, the ROC and precision-recall curves; of more, each one's recall; and with either,
 * the calibration. Of values, the distribution of the errors, which the metrics must have ranked.
 * The metrics are finished. */
bool draw_judgement(const struct metrics *metrics, const char *path, drove_error *error);

#endif
