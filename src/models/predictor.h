/* A trained model with all that it needs to read and score new data: what a model file holds. */
#ifndef DROVE_MODELS_PREDICTOR_H
#define DROVE_MODELS_PREDICTOR_H

#include "base/facts.h"
#include "models/model.h"

/* What a model keeps of its training rows, for an update to weigh new ones against. {0} is none. */
struct evidence {
    double rows;         /* in units of the next */
    double row_weight;   /* the mean weight of the model's first rows */
    bool has_default_l2; /* which falls as rows are added */

    /* Either may be NULL. */
    float *curvature; /* [model.size]: of the rows' summed loss, along each weight */
    float *uses;      /* [features]: how many rows held each */
};

struct predictor {
    struct schema schema;
    struct scaling scaling;
    struct model model;
    struct facts options; /* those that shaped the weights, by their command-line names */
    struct evidence evidence;
};

/* Harmless on {0}. */
void drove_predictor_free(struct predictor *predictor);

#endif
