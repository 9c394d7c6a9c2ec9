/* All that happens to a run of weights in one step: from sums of the rows' gradients, through the
 * mean, the penalties and the optimiser, to new weights. Every element is on its own, so a vector
 * of weights can be cut anywhere. */
#ifndef DROVE_OPTIM_UPDATE_H
#define DROVE_OPTIM_UPDATE_H

#include "base/sizes.h"
#include "optim/optimizer.h"

/* The weights, and all that the optimiser keeps for each of them. */
enum state_part {
    STATE_WEIGHTS,
    STATE_OPTIMIZER_0, /* the optimiser's */
    STATE_OPTIMIZER_1,
    STATE_GRADIENT_SUMS, /* its third part; see adarevision.c */
    STATE_OWED_DOWN,     /* L1 shrinkage that a positive weight has yet to receive, undivided */
    STATE_OWED_UP,       /* and a negative one */
    STATE_LAG,       /* the sum of (t - 1) times the change in step t; see drove_average_iterates */
    STATE_MEAN,      /* of the weights at the ends of epochs; steps leave it alone */
    STATE_CURVATURE, /* what a preconditioned gradient is divided by; never changes */
    STATE_SEEN,      /* a worker's own: the gradient sums as they were when it read the weights */
    STATE_COUNT,
};

/* Each part has one number a weight, or is NULL where a run does not need it. */
struct weight_state {
    float *of[STATE_COUNT];
};

struct penalty {
    float l2;
    float l1;
    float decay; /* no part of the objective: each step takes rate x decay of a weight */
};

/* (l2 / 2) |w|^2 + l1 |w|_1 */
double drove_penalize(struct penalty penalty, const float *weights, size_t count);

struct update {
    const struct optimizer *optimizer;
    enum isa isa;
    const struct step *step;
    struct penalty penalty;
    size_t count;
    struct weight_state state;

    float *gradient; /* arrives as a sum over rows */
    float scale;     /* which this makes a mean */

    /* NULL, or how much of a step's penalty each weight pays. A sparse step charges only the
     * weights that it touches, and charges rare ones the more. */
    const float *shares;

    /* NULL, or the share of its step that each weight takes if its divisor is 1. Each stands for a
     * drag of 1 / share - 1, which is added to the divisor. */
    const float *damping;

    float *divisors; /* room for [count] */
    float *previous; /* room for [count] */
};

/* Leaves in `gradient` that of the mean loss plus the L2 penalty. */
void drove_form_gradient(const struct update *update);

/* Decays the weights, moves them along that gradient, then applies the L1 penalty. */
void drove_descend(const struct update *update);

/* The mean of the weights after each of `steps` steps. It follows from the last weights and the
 * lag, which changes only when its weight does, so averaging costs a sparse step nothing more. */
void drove_average_iterates(const struct weight_state *state, struct range part, uint64_t steps,
                            float *mean);

#endif
