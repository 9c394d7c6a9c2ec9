/* How well a model does on some rows, beside the best constant guess for the same rows. Rows are
 * added in order and none is kept, so memory is bounded and the cuts between blocks do not matter.
 * A row counts as much as its weight. One of an unseen class is wrong, and has no loss. */
#ifndef DROVE_MODELS_METRICS_METRICS_H
#define DROVE_MODELS_METRICS_METRICS_H

#include "base/sizes.h"
#include "models/metrics/calibration.h"
#include "models/metrics/confusion.h"
#include "models/metrics/ranking.h"
#include "models/predictor.h"

#define MAX_METRICS 8

/* What drove_score gave for a range of a view. */
struct scored {
    const struct view *view;
    struct range positions;
    const float *scores;
    const float *losses;
};

/* All sums are weighted. */
struct metrics {
    const struct predictor *predictor;
    size_t rows;
    double weight;
    double loss;

    /* Classes */
    struct confusion confusion;
    struct calibration calibration; /* where there are probabilities */
    struct ranking ranking;         /* where there are two classes */

    /* Values, and projections */
    double mean;    /* of the targets */
    double squares; /* of the targets about their mean, or of the projections */

    /* Values */
    double residuals;       /* their squares */
    double distance;        /* of the predictions from the targets */
    struct ranking targets; /* for their median; all count as positive */
    bool ranks_errors;      /* set this before adding rows, to have the next */
    struct ranking errors;  /* each row's distance */
};

struct metric {
    const char *name;
    const char *baseline_name;
    double value; /* NaN where the rows leave it undefined */
    double baseline;
};

/* In the data's own units. */
static inline double value_of_score(const struct predictor *predictor, float score)
{
    const struct scaling *scaling = &predictor->scaling;

    return value_for(predictor->model.loss, score) * scaling->target_scale + scaling->target_shift;
}

bool drove_metrics_start(struct metrics *metrics, const struct predictor *predictor,
                         drove_error *error);
bool drove_metrics_add(struct metrics *metrics, const struct scored *block, drove_error *error);

/* Returns how many metrics fit the model. No rows may be added afterwards. */
size_t drove_metrics_finish(struct metrics *metrics, struct metric results[MAX_METRICS]);

/* Harmless on {0}. */
void drove_metrics_free(struct metrics *metrics);

#endif
