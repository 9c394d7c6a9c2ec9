/* A model's weights in the data file's own units, with its scaling folded in. */
#ifndef DROVE_MODELS_FOLDED_H
#define DROVE_MODELS_FOLDED_H

#include "models/predictor.h"

/* For a linear model and for PCA, output k of a row x is intercepts[k] + sum_j x[j] weights[j][k].
 * For a factorisation, a rating is the dot product of the user's and the item's factors, plus both
 * their biases (the last output), plus the last intercept. */
struct folded {
    size_t features;
    size_t outputs;
    size_t first_readable; /* the outputs before this mean nothing one at a time */
    double *weights;       /* [features x outputs] */
    double *intercepts;    /* [outputs] */
};

/* A model's hooks for exporting. */
struct folding {
    const char *weight_name; /* what a readable weight is called */

    /* Fills the weights and the intercepts, which start as zeros. */
    void (*fold)(const struct predictor *predictor, struct folded *folded);

    void (*name_output)(const struct predictor *predictor, size_t output, char *name, size_t size);
};

/* Refuses an MLP, which has no one weight for a feature. A failure leaves {0}. */
bool drove_fold_weights(struct folded *folded, const struct predictor *predictor,
                        drove_error *error);
void drove_folded_weights_free(struct folded *folded);

/* For a `fold` hook, where outputs gain  unit (scaled x - mean) W.  `mean` may be NULL. */
void drove_fold_projection(const struct predictor *predictor, const float *mean, double unit,
                           struct folded *folded);

#endif
