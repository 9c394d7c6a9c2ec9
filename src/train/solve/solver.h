/* A full-batch method, which takes a model from wherever it is to the optimum, a pass at a time.
 *
 * A solver's state is a struct of its own. One thread sets it up with `take`, and each member then
 * gets a copy of its bytes: so the scalars are the member's, and the arrays shared
 * (algebra/crew.h). From `join` on, all members call each function together, but for `standing` and
 * `saved_array`. */
#ifndef DROVE_TRAIN_SOLVE_SOLVER_H
#define DROVE_TRAIN_SOLVE_SOLVER_H

#include "data/profile.h"
#include "models/evidence.h"
#include "models/model.h"
#include "train/solve/algebra/crew.h"

struct solve_penalty {
    double l2;
    double l1;
};

/* Everything is on the scaled data. */
struct solve_task {
    const struct model *model; /* for its layout and loss; its parameters are not read */
    const struct view *view;
    const struct profile *profile;
    struct solve_penalty first_penalty; /* on the weights that meet the features */
    struct solve_penalty later_penalty;
    double tolerance;
    bool may_start_on_minibatch;

    /* All NULL, or a linear model's prior in place of its L2 penalty; see update/prior.h. They may
     * be filled in until `start` or `resume`. */
    const double *precisions;
    const double *centres;
    const double *means;
};

#define DEFAULT_TOLERANCE 1e-3

enum solve_ending {
    SOLVE_GOES_ON,
    SOLVE_CONVERGED,
    SOLVE_STALLED, /* short of the tolerance, and rounding allows no better */
};

struct standing {
    uint64_t passes;
    uint64_t ending; /* an enum solve_ending */
    double objective;
    double loss;          /* without the penalties */
    double gap;           /* NaN until something is proved */
    double gradient_norm; /* NaN where there is none */
    double distance;      /* an estimate of the gap, or of what stands in for it; or NaN */
    double step;          /* the line search's last */
};

struct saved_array {
    void *bytes; /* NULL past the last */
    size_t size;
    bool is_of_rows; /* so that each rank has another */
};

struct solve_needs {
    double pass_seconds; /* on one core, for all ranks' rows; a rough guess from the data alone */
    size_t most_passes;  /* unless the user says otherwise */
    double bytes;        /* on this rank */
};

struct solver {
    size_t state_size;
    bool (*suits)(const struct model *model);
    bool is_default; /* it runs unless the user asks for SGD, and not only on request */
    bool takes_l1;
    bool finds_own_start; /* from parameters that are all zeros, so the model need not be started */

    struct solve_needs (*needs)(const struct solve_task *task);

    /* `crew` has its ranks, kernels and number of workers. The task outlives the state. */
    void (*take)(void *state, const struct solve_task *task, const struct crew *crew,
                 struct pool *pool);

    /* A failure in any later call is left in the member's `error`. */
    void (*join)(void *state, const struct member *member, drove_error *error);

    /* One or the other: from a model's parameters, or from saved arrays that were filled in before
     * the state was copied. */
    void (*start)(void *state, const float *parameters);
    void (*resume)(void *state);

    void (*pass)(void *state);
    struct standing (*standing)(const void *state);

    /* Writes the best weights so far, and ends with a barrier. It changes no later pass. */
    void (*write)(void *state, float *parameters);

    /* Optional, after the last pass: makes the standing that of the weights that `write` gives. */
    void (*conclude)(void *state);

    /* Optional: writes the curvature of the mean loss, and ends with a
     * barrier. With a prior it may be asked about any parameters before the start. After the last
     * `write` it may be given NULL, for the final weights. */
    void (*measure_curvature)(void *state, const float *parameters,
                              const struct weight_curvature *curvature);

    /* All that the next pass depends on. An array's size may depend on those before it. */
    struct saved_array (*saved_array)(void *state, size_t index);
};

/* NULL if the model has none. */
const struct solver *drove_solver_for(const struct model *model);

#endif
