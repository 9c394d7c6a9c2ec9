/* What the parts of the convex solver share. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_STATE_H
#define DROVE_TRAIN_SOLVE_CONVEX_STATE_H

#include "train/solve/convex/directions/hessian.h"
#include "train/solve/convex/risk.h"
#include "train/solve/lbfgs.h"
#include "train/solve/solver.h"

/* The scalars that passes change, which a checkpoint keeps as they lie. */
struct convex_scalars {
    struct standing standing;
    struct risk risk; /* at the weights */
    double penalty;
    double first_objective; /* with all weights zero */

    uint64_t next_refresh; /* of the preconditioner, in passes */
    uint64_t uses_hessian;

    double decrease; /* of the smoothed objective, that the last step was expected to make */
    uint64_t round_start;
    double remaining; /* and that all later ones are */

    double inflation;     /* the share by which the weights are enlarged as they are rounded */
    double bound;         /* the highest that has been proved */
    double next_proof;    /* is tried when the estimate of the gap has fallen to this */
    double best_estimate; /* these two as they were at the last pass that gained something */
    double best_objective;
    uint64_t idle_passes;
    double window_objective; /* at the last multiple of a window of passes */
};

struct convex;
struct dual;
struct working_set;

/* How the smoothing of a kink changes; see rounds.c. */
struct round_rules {
    double shrinkage;
    size_t easy_passes;
    size_t most_passes;
    double most_stiffness;
};

/* A way to choose a direction. */
struct convex_method {
    void (*refresh)(struct convex *convex); /* what it knows of the curvature */
    void (*find_direction)(struct convex *convex);
    const struct round_rules *rounds;
    size_t patience; /* passes that gain nothing, before it gives up */
};

struct convex {
    const struct model *model;
    struct objective objective;
    const struct convex_method *method;
    bool has_few_parameters;
    double pass_cost;

    double *weights;
    double *best_weights; /* the same array, unless the objective can rise: a loss with a kink */
    double *gradient;     /* of the smoothed risk and the L2 penalty */
    double *direction;    /* and room for a vector between steps */
    double *spare;        /* room for measuring the curvature; with no prior, the gradient's */
    int8_t *signs;
    double *scores; /* X weights */
    double *moves;  /* X direction */

    struct diagonal diagonal;
    struct hessian hessian; /* has no squares where they could never pay */
    struct lbfgs lbfgs;
    struct convex_scalars now;

    struct convex *minibatch;        /* NULL, or the state for the start, which members copy */
    struct working_set *working_set; /* or NULL */
    struct dual *dual;               /* or NULL */
};

static inline double parameters_of(const struct convex_problem *problem)
{
    return (double)(problem->view->data->schema.features + 1) * (double)problem->outputs;
}

static inline bool has_kink(const struct convex *convex)
{
    return convex->objective.problem.loss->expand == NULL;
}

/* What the smoothing of a kink still hides of the objective. */
static inline double slack_of(const struct convex *convex)
{
    return convex->now.risk.exact - convex->now.risk.tangent;
}

/* begin.c */

double drove_convex_bytes(const struct convex_problem *problem);

/* For a method that only saves passes: returns `bytes` if it may have them, and otherwise 0. */
double drove_optional_bytes(const struct convex_problem *problem, double bytes);

/* By one thread. `crew` has its ranks, kernels and number of workers. */
void drove_convex_take(struct convex *convex, const struct convex_problem *problem,
                       const struct crew *crew, struct pool *pool);

/* On the member's own copy. */
void drove_convex_join(struct convex *convex, const struct member *member);

/* Goes to the weights in `direction` if their objective is below the ceiling, and says whether it
 * did. The gradient is the caller's to renew. */
bool drove_convex_jump(struct convex *convex, double ceiling);

/* Starts from zero, or from a guess in `direction` if that is better. */
void drove_convex_begin(struct convex *convex, bool has_guess);

/* method.c */

#define MOST_FEW_PARAMETERS 600

struct method_needs {
    double pass_cost; /* in the unit of drove_matrix_cost */
    double bytes;
};

struct method_needs drove_method_needs(const struct convex_problem *problem);

/* Chooses by the problem's shape, and takes the memory that the method needs. */
void drove_choose_method(struct convex *convex, struct pool *pool);

size_t drove_wanted_pairs(const struct convex *convex);

/* Where adding the same to every class changes no probability, the penalty is least if a feature's
 * weights add up to zero. Makes them do so. */
void drove_centre_classes(const struct convex *convex, double *vector);

/* pass.c */

/* From the objective's slopes. */
void drove_convex_gradient(struct convex *convex);
void drove_convex_pass(struct convex *convex);

/* Counts the pass, and judges where it has led. */
void drove_end_convex_pass(struct convex *convex);

/* rounds.c */

/* Before a pass. Returns whether the smoothed loss has changed, and with it the risk's slopes. */
bool drove_review_round(struct convex *convex);

/* stopping.c */

/* Unless the user sets one. */
size_t drove_pass_budget(double pass_cost);

/* After a pass: sets the standing's ending, and may prove a bound. */
void drove_judge_convex_pass(struct convex *convex);

/* The slack below which the multipliers are good enough. */
double drove_wanted_slack(const struct convex *convex);

/* proof.c */

/* Leaves the best weights in `direction`, as the floats that a model will hold. */
void drove_round_weights(struct convex *convex);

/* Returns the objective of the rounded weights, and raises the bound. */
struct standing drove_prove(struct convex *convex);

/* What drove_prove would find, without a pass over the data. */
double drove_estimate_gap(struct convex *convex);

#endif
