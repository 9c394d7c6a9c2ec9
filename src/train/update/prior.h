/* A linear model's old rows, as a penalty on leaving its weights. */
#ifndef DROVE_TRAIN_UPDATE_PRIOR_H
#define DROVE_TRAIN_UPDATE_PRIOR_H

#include "train/update/evidence.h"

/* {0} where there is none. */
struct prior {
    const struct model *model;
    const struct inheritance *inheritance;
    struct row_counts counts;
    double l2;       /* of all rows' summed loss, on scaled data */
    bool is_assumed; /* the old model kept no curvature */

    /* [(features + 1) x outputs], the intercepts last, for the mean loss of the new rows. */
    double *precisions;
    double *centres;
    double *means; /* to be taken off the features, before the other two apply */
};

/* Takes the memory, also for any curvature that the inheritance lacks. `l2` is the option's. */
void drove_prior_take(struct prior *prior, const struct model *model,
                      struct inheritance *inheritance, const struct row_counts *counts, double l2,
                      struct pool *pool);

/* Fills in the arrays. `measured` is the new rows' mean curvature at the old weights, and is read
 * only if the prior is assumed. */
void drove_prior_settle(const struct prior *prior, const struct weight_curvature *measured);

/* The solver's mean is over the new rows, and its L1 penalty has to stand for all. */
static inline double prior_l1_factor(const struct prior *prior)
{
    return prior->model != NULL ? 1 + prior->counts.old_rows / prior->counts.new_rows : 1;
}

#endif
