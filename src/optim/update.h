/* All that happens to a run of weights in one step: from sums of the rows' gradients, through the
 * mean, the penalties and the optimiser, to new weights. Every element is on its own, so a vector
 * of weights can be cut anywhere. */
#ifndef DROVE_OPTIM_UPDATE_H
#define DROVE_OPTIM_UPDATE_H

#include "base/sizes.h"
#include "optim/optimizer.h"

/* A plane is an array with one number for each weight. */
enum plane {
    PLANE_WEIGHTS,
    PLANE_STATE_0, /* the optimiser's */
    PLANE_STATE_1,
    PLANE_OWED_DOWN, /* L1 shrinkage that a positive weight has yet to receive, undivided */
    PLANE_OWED_UP,   /* and a negative one */
    PLANE_LAG,       /* the sum of (t - 1) times the change in step t; see drove_average_iterates */
    PLANE_MEAN,      /* of the weights at the ends of epochs; steps leave it alone */
    PLANE_CURVATURE, /* what a preconditioned gradient is divided by; never changes */
    PLANE_COUNT,
};

/* NULL for those that a run does not need. */
struct planes {
    float *of[PLANE_COUNT];
};

struct penalty {
    float l2;
    float l1;
};

struct update {
    const struct optimizer *optimizer;
    enum isa isa;
    const struct step *step;
    struct penalty penalty;
    size_t count;
    struct planes planes;

    float *gradient; /* arrives as a sum over rows */
    float scale;     /* which this makes a mean */

    /* NULL, or how much of a step's penalty each weight pays. A sparse step charges only the
     * weights that it touches, and charges rare ones the more. */
    const float *shares;

    float *divisors; /* room for [count] */
    float *previous; /* room for [count] */
};

/* Leaves in `gradient` that of the mean loss plus the L2 penalty. */
void drove_form_gradient(const struct update *update);

/* Moves the weights along that gradient, then applies the L1 penalty. */
void drove_descend(const struct update *update);

/* The mean of the weights after each of `steps` steps. It follows from the last weights and the
 * lag, which changes only when its weight does, so averaging costs a sparse step nothing more. */
void drove_average_iterates(const struct planes *planes, struct range part, uint64_t steps,
                            float *mean);

#endif
