/* A model applied to rows, on the calling thread. Any number of threads may do so at once.
 * Everything is in the model's scaled units. */
#ifndef DROVE_MODELS_SCORE_H
#define DROVE_MODELS_SCORE_H

#include "base/sizes.h"
#include "models/model.h"

/* For a range of the view's positions: scores[count x outputs] and, unless NULL, losses[count].
 * Losses are weighted, are 0 for a row of an unseen class, and need targets except for PCA, whose
 * loss is half the squared distance of a row from its projection. */
bool drove_score(const struct model *model, const struct view *view, const struct kernels *kernels,
                 struct range positions, float *scores, float *losses, drove_error *error);

/* Adds to gradient[model->size] the gradients of the rows' losses, and to `*loss` the losses.
 * No penalty is included. A caller's own model works here too. */
bool drove_sum_gradient(const struct model *model, const struct view *view,
                        const struct kernels *kernels, const uint32_t *rows, size_t count,
                        float *gradient, double *loss, drove_error *error);

/* The class that a row's scores choose. */
size_t drove_best_class(const float *scores, size_t outputs);

/* About the most that one such call allocates. */
size_t drove_scoring_bytes(const struct model *model, const struct view *view);

#endif
