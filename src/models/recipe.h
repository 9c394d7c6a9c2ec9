/* The defaults that a model offers. They depend on the data, and never on the machine. */
#ifndef DROVE_MODELS_RECIPE_H
#define DROVE_MODELS_RECIPE_H

#include "data/profile.h"
#include "models/model.h"
#include "optim/optimizer.h"

struct recipe {
    const char *optimizer;
    size_t batch;        /* of a synchronous step */
    size_t worker_batch; /* of one worker's step, in the other modes */
    size_t chunk_rows;   /* that a Hogwild! worker claims at once; 0 for the usual number */
    size_t epochs;
    double l2; /* on scaled data */
};

struct rate_query {
    const struct model *model; /* with its starting weights */
    const struct view *view;   /* which under several ranks may be empty */
    const struct profile *profile;
    const struct optimizer *optimizer;
    size_t batch;
    double l2;
    const float *diagonal; /* NULL, or the preconditioner, as in data/curvature.h */
    bool averages_all;     /* the workers average all their weights, and not only the hot ones */
};

/* A diagonal matrix that bounds the Hessian of a linear model's mean loss. A feature that the share
 * p of the rows hold has `of_features` times the root of p. */
struct curvature_bound {
    double of_intercept;
    double of_features;
};

/* The largest power of two, up to `most`, that leaves an epoch at least `steps` steps. */
size_t drove_batch_for(const struct profile *profile, size_t steps, size_t most);

/* Small sets need more epochs, and can afford them: as many as visit about `rows` rows. */
size_t drove_epochs_for(const struct profile *profile, size_t rows, size_t least, size_t most);

/* How sharply the mean squared loss of one batch bends: between one row's curvature and the whole
 * set's. Never 0. */
bool drove_step_curvature(const struct rate_query *query, double *curvature, drove_error *error);

#endif
