/* What a data set is like to train on. */
#ifndef DROVE_STUDY_INSPECT_INSPECT_H
#define DROVE_STUDY_INSPECT_INSPECT_H

#include "study/inspect/hessian.h"
#include "study/inspect/sparsity.h"
#include "train/plan/problem.h"

/* In the data's own units. */
struct target_summary {
    double least;
    double most;
    double mean;
    double deviation;
};

struct inspection {
    struct sparsity sparsity;   /* of the rows as they were read */
    struct curvature curvature; /* of the scaled rows */

    /* Of the linear model for these targets, at zero weights; NaN without targets. With g a row's
     * gradient, mean |g - mean g|^2 and that over |mean g|^2: the batch beyond which averaging
     * more rows improves a step little. */
    double gradient_variance;
    double noise_scale;

    size_t *class_rows; /* [classes] */
    struct target_summary targets;

    double data_bytes;
    double training_bytes; /* weights, their gradient and the optimiser's state */
};

/* Free the inspection also after a failure. */
bool drove_inspect(const struct problem *problem, struct inspection *inspection,
                   drove_error *error);
void drove_inspection_free(struct inspection *inspection);

#endif
