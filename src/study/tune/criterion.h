/* The metric by which a search picks its best trial, as --metric names it: one that `eval` reports,
 * or one class's, as in "recall:fraud". */
#ifndef DROVE_STUDY_TUNE_CRITERION_H
#define DROVE_STUDY_TUNE_CRITERION_H

#include "api/options.h"

struct criterion {
    const char *text; /* as it was given; NULL for none */
    const char *name; /* without the class */
    size_t class;     /* NO_CLASS for the metric of the whole */
    bool is_gain;     /* more is better */
};

/* Fails if models of such data have no such metric. */
bool drove_criterion_parse(struct criterion *criterion, const char *text,
                           const struct schema *schema, drove_error *error);

/* Of a model that `job` has trained, on that job's validation rows or holdout. Fails with
 * DROVE_BAD_OPTION where the model or the rows leave the metric undefined. */
bool drove_criterion_measure(const struct criterion *criterion, const struct predictor *predictor,
                             const struct job *job, double *value, drove_error *error);

#endif
