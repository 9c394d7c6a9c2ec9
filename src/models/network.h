/* A stack of affine layers with an activation between them and a loss on top. A linear model is
 * the stack of one. */
#ifndef DROVE_MODELS_NETWORK_H
#define DROVE_MODELS_NETWORK_H

#include "models/losses/loss.h"
#include "models/pass.h"

/* Lays out the model's hidden layers, if any, and an output layer for the schema's task. With no
 * loss given, it is the logistic, the softmax or the squared one. */
void drove_network_shape(struct model *model, const struct schema *schema, const struct loss *loss);

void drove_network_forward(const struct pass *pass);
void drove_network_backward(const struct pass *pass);

#endif
