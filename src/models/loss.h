/* A loss compares one row's scores with its target. */
#ifndef DROVE_MODELS_LOSS_H
#define DROVE_MODELS_LOSS_H

#include "kernels/kernels.h"

struct loss {
    /* The most that the loss bends along a score, which bounds a safe step. */
    double curvature;

    /* Returns the loss, and writes its derivative by each score to deltas[outputs]. */
    float (*compare)(const struct kernels *kernels, size_t outputs, const float *scores,
                     float target, float *deltas);
};

extern const struct loss drove_logistic_loss; /* one score; the target is 0 or 1 */
extern const struct loss drove_softmax_loss;
extern const struct loss drove_hinge_loss; /* one score, or each class against the rest */
extern const struct loss drove_squared_loss;

#endif
