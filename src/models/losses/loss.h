/* A loss compares one row's scores with its target. */
#ifndef DROVE_MODELS_LOSSES_LOSS_H
#define DROVE_MODELS_LOSSES_LOSS_H

#include "data/view.h"
#include "models/losses/exact.h"

/* The training rows' targets, as far as a constant score can fit them. */
struct target_moments {
    size_t classes; /* 0 for values */
    size_t outputs;
    double mean; /* of values, weighted */
    double mean_square;
};

static inline double variance_of(const struct target_moments *targets)
{
    const double variance = targets->mean_square - targets->mean * targets->mean;

    return variance > 0 ? variance : 0;
}

/* What turns figures on scaled targets into those of the same model in the data's units. */
struct data_units {
    double of_loss;
    double of_score; /* and so of a linear model's weights */
    double origin;   /* what a score of 0 becomes */
};

/* What turns penalties in the data's units into those on scaled targets. */
struct penalty_factors {
    double l2;
    double l1;
};

/* Between a scaled value and the score that predicts it. */
struct link_function {
    double (*score_for)(double value);
    double (*value_for)(double score);
};

/* Rows with one score each. The losses may overwrite the targets. */
struct scored_rows {
    size_t count;
    const float *scores;
    const float *targets;
    float *losses;
    float *deltas;
};

struct loss {
    const char *name;
    enum task task;
    bool gives_probabilities; /* by the sigmoid of one score, or the softmax of several */
    bool needs_counts;        /* whole or not, but never negative or less an offset */

    /* The most that the loss bends along a score, which bounds a safe step. Where the targets
     * decide that, `curvature_on` finds it, and the number is only typical. */
    double curvature;
    double (*curvature_on)(const struct view *view);

    /* Whether the derivative has a bound. If not, one step that overshoots feeds the next. */
    bool has_bounded_slope;

    /* The solver type under which LIBLINEAR scores such a model, or NULL. */
    const char *liblinear_type;

    /* Returns the loss, and writes its derivative by each score to deltas[outputs]. */
    float (*compare)(const struct comparison *how, const float *scores, float target,
                     float *deltas);

    /* Optional, for a loss of one score that is costly row by row: the same on vectors of rows. */
    void (*compare_rows)(enum isa isa, const struct scored_rows *rows);

    /* For values: a mean loss that some constant score reaches, or beats. */
    double (*of_constant)(const struct target_moments *targets);

    /* For classes: what one with this share of the rows adds to the best constant's mean loss. */
    double (*of_class)(size_t outputs, double share);

    /* For values. Each may be NULL, for what suits the squared loss: targets are standardised, the
     * loss grows with the square of their scale, and a score is the prediction itself. */
    void (*scale_targets)(struct scaling *scaling, const struct view *view,
                          const struct ranks *ranks);
    struct data_units (*units)(double shift, double scale);
    const struct link_function *link;

    struct exact_loss exact;
};

extern const struct loss drove_logistic_loss;
extern const struct loss drove_softmax_loss; /* the logistic loss above two classes */
extern const struct loss drove_hinge_loss;
extern const struct loss drove_squared_hinge_loss;
extern const struct loss drove_squared_loss;
extern const struct loss drove_huber_loss;
extern const struct loss drove_quantile_loss;
extern const struct loss drove_poisson_loss;

/* The `of_class` of both kinds of logistic loss. */
double drove_entropy_of_class(size_t outputs, double share);

/* Those that --loss names. Ends with NULL. */
extern const struct loss *const drove_losses[];

/* NULL for an unknown name. */
const struct loss *drove_loss_named(const char *name);

/* For both, the loss may be NULL. */
struct data_units drove_units(const struct loss *loss, const struct scaling *scaling);
struct penalty_factors drove_penalty_factors(const struct loss *loss,
                                             const struct scaling *scaling);

/* Fails for a target that the loss cannot take. Rows count from 0. */
bool drove_check_target(const struct loss *loss, float target, size_t row, drove_error *error);

static inline double score_for(const struct loss *loss, double value)
{
    return loss->link != NULL ? loss->link->score_for(value) : value;
}

static inline double value_for(const struct loss *loss, double score)
{
    return loss->link != NULL ? loss->link->value_for(score) : score;
}

/* One output stands for the second of two classes. */
static inline bool is_own_class(size_t outputs, size_t output, float target)
{
    return (outputs == 1 ? 1 : output) == (size_t)target;
}

#endif
