/* A trained model with all that it needs to read and score new data: what a model file holds. */
#ifndef DROVE_MODELS_PREDICTOR_H
#define DROVE_MODELS_PREDICTOR_H

#include "base/facts.h"
#include "models/evidence.h"
#include "models/model.h"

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
