/* The steps of drove_model_evaluate, for callers that want more of the metrics than a report holds.
 * The metrics have been started for the model. */
#ifndef DROVE_API_EVALUATE_H
#define DROVE_API_EVALUATE_H

#include "api/options.h"
#include "models/metrics/metrics.h"

bool drove_measure_file(struct metrics *metrics, const drove_model *model, const char *path,
                        const struct drove_options *options, drove_error *error);

/* The rows are in the model's terms, and have labels. */
bool drove_measure_rows(struct metrics *metrics, const struct selection *rows,
                        const struct drove_options *options, drove_error *error);

/* Finishes the metrics. */
bool drove_report_metrics(drove_report **report, struct metrics *metrics, drove_error *error);

#endif
