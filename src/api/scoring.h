/* A model applied to a whole data set in bounded memory: workers share the scoring of a block, and
 * the calling thread then takes it, so whatever it adds up is added in the order of the rows. */
#ifndef DROVE_API_SCORING_H
#define DROVE_API_SCORING_H

#include "api/options.h"
#include "models/metrics/metrics.h"

struct scoring {
    const struct predictor *predictor;
    const struct drove_options *options;
    const struct selection *only; /* NULL, or the rows of the set to score */
    bool with_losses;
    bool (*take)(void *context, const struct scored *block, drove_error *error);
    void *context;
};

/* The rows must have the predictor's schema. */
bool drove_score_rows(const struct scoring *scoring, const struct dataset *set, drove_error *error);

#endif
