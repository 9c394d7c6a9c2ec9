/* A loss compares one row's scores with its target. */
#ifndef DROVE_MODELS_LOSSES_LOSS_H
#define DROVE_MODELS_LOSSES_LOSS_H

#include "models/losses/exact.h"

/* The training rows' targets, as far as a constant score can fit them. */
struct target_summary {
    size_t classes; /* 0 for values */
    size_t outputs;
    double mean; /* of values, weighted */
    double mean_square;
};

struct loss {
    /* The most that the loss bends along a score, which bounds a safe step. */
    double curvature;

    /* Whether the derivative has a bound. If not, one step that overshoots feeds the next. */
    bool has_bounded_slope;

    /* The solver type under which LIBLINEAR scores such a model, or NULL. */
    const char *liblinear_type;

    /* Returns the loss, and writes its derivative by each score to deltas[outputs]. */
    float (*compare)(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas);

    /* A mean loss that some constant score reaches. */
    double (*of_constant)(const struct target_summary *targets);

    struct exact_loss exact;
};

extern const struct loss drove_logistic_loss;
extern const struct loss drove_softmax_loss;
extern const struct loss drove_hinge_loss;
extern const struct loss drove_squared_loss;

#endif
