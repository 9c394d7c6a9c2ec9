/* A stack of affine layers with an activation between them and a loss on top. A linear model is
 * the stack of one. */
#ifndef DROVE_MODELS_NETWORK_H
#define DROVE_MODELS_NETWORK_H

#include "models/losses/loss.h"
#include "models/pass.h"

/* Lays out the model's hidden layers, if any, and an output layer for the schema's task. With no
 * loss given, it is the logistic, the softmax or the squared one. */
void drove_network_shape(struct model *model, const struct schema *schema, const struct loss *loss);

static inline struct range output_columns(const struct model *model, size_t depth)
{
    return (struct range){0, model->widths[depth + 1]};
}

void drove_network_forward(const struct pass *pass);
void drove_network_backward(const struct pass *pass);

/* The same in stages, for a team that shares a layer's columns. A stage reads all columns of the
 * pass's rows at the depth next to it, and writes these columns of its own outputs, or deltas. */
void drove_network_forward_stage(const struct pass *pass, size_t depth, struct range columns);
void drove_network_backward_stage(const struct pass *pass, size_t depth, struct range columns);

/* Between the two directions: the losses, and the deltas of the scores. */
void drove_network_compare(const struct pass *pass);

#endif
