/* An update trains on new rows, and keeps what a model learnt from rows that are gone.
 *
 *     grow.c        the schema takes in the new features and classes
 *     inherit.c     the old options, scaling and weights move into a model of that schema
 *     prior.c       a linear model's old rows are stood in for by their curvature
 *     blend.c       any other model keeps a share of what SGD changed
 *     evidence.c    what every run leaves in its model for the next update */
#ifndef DROVE_TRAIN_UPDATE_UPDATE_H
#define DROVE_TRAIN_UPDATE_UPDATE_H

#include "models/predictor.h"
#include "train/update/grow.h"

struct model_update {
    const struct predictor *old;
    struct growth growth;
};

#endif
