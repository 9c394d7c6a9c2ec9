/* A model's weights for other programs, and for people. "-" is standard output, and a failure
 * leaves the old file. */
#ifndef DROVE_STORE_EXPORT_H
#define DROVE_STORE_EXPORT_H

#include "models/predictor.h"

/* Weights in the data file's own units, with the model's scaling folded in. For a linear model and
 * for PCA, output k of a row x is intercepts[k] + sum_j x[j] weights[j][k]. For a factorisation, a
 * rating is the dot product of the user's and the item's factors, plus both their biases (the last
 * output), plus the last intercept. */
struct folded {
    size_t features;
    size_t outputs;
    double *weights;    /* [features x outputs] */
    double *intercepts; /* [outputs] */
};

/* Refuses an MLP, which has no one weight for a feature. A failure leaves {0}. */
bool drove_fold_weights(struct folded *folded, const struct predictor *predictor,
                        drove_error *error);
void drove_folded_weights_free(struct folded *folded);

/* A model that liblinear-predict scores the same with. Refuses what that format cannot express. */
bool drove_export_liblinear(const struct predictor *predictor, const char *path,
                            drove_error *error);

/* A header, a row for each feature (its name, then its weights), and a row of intercepts. */
bool drove_export_csv(const struct predictor *predictor, const char *path, drove_error *error);

#endif
