/* What the full-batch methods need of a loss, in double precision, to minimise it and to prove that
 * they have. The loss must be convex and never negative. No conjugate is asked for: the proof is
 * built from tangents, which a value and a slope give. */
#ifndef DROVE_MODELS_LOSSES_EXACT_H
#define DROVE_MODELS_LOSSES_EXACT_H

#include "kernels/kernels.h"

/* What a loss knows besides a row's scores and target. */
struct comparison {
    const struct kernels *kernels; /* may be NULL for one output */
    size_t outputs;
    double quantile; /* of the pinball loss */
};

/* Some rows' scores, and room for the loss at each. All arrays are [count x outputs] but the
 * targets. A row's loss is the sum of its values, however it is spread over them. */
struct expansion {
    size_t count;
    size_t outputs;
    const float *targets; /* [count] */
    const double *scores;
    double *values;
    double *slopes;     /* the first derivative by each score */
    double *curvatures; /* the second */
};

/* The loss of one score z is the largest a (z - at) - rounding a^2 / 2, over the slopes a from the
 * left one to the right one. With no rounding, that is two straight lines that meet in a kink. */
struct kink {
    double at;
    double left_slope;  /* at most 0 */
    double right_slope; /* at least 0 */
    double rounding;
};

/* A loss has `expand` if its slope is continuous. It has `kink` if it is one, rounded or not. */
struct exact_loss {
    void (*expand)(enum isa isa, const struct expansion *rows);
    struct kink (*kink)(const struct comparison *how, size_t output, float target);

    /* Only where a row's scores are tied together, as the logarithms of probabilities p[outputs]:
     * works those out from the slopes. The row's Hessian is then diag(p) - p p'. */
    void (*probabilities)(size_t outputs, float target, const double *slopes, double *p);
};

#endif
