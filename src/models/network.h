/* A stack of affine layers with an activation between them and a loss on top. A linear model is
 * the stack of one. */
#ifndef DROVE_MODELS_NETWORK_H
#define DROVE_MODELS_NETWORK_H

#include "models/losses/loss.h"
#include "models/pass.h"

/* Lays out the model's hidden layers, if any, and an output layer for the schema's task. The loss
 * is the settings', if that suits the task, or else the kind's usual one. A `usual` of NULL means
 * the logistic, the softmax or the squared loss. */
void drove_network_shape(struct model *model, const struct schema *schema,
                         const struct loss *usual);

/* Leaves a network of affine layers and activations alone, which predicts as this one does. */
void drove_network_fold(struct model *model, const struct schema *schema);

static inline struct range output_columns(const struct model *model, size_t depth)
{
    return (struct range){0, model->widths[depth + 1]};
}

void drove_network_forward(const struct pass *pass);
void drove_network_backward(const struct pass *pass);

/* The layers that make the outputs of one depth: its affine layer, and those before the next. The
 * way back to that depth's deltas starts at that next one. */
struct stage {
    const struct layer *affine;
    const struct layer *end;
};

static inline struct stage stage_at(const struct model *model, size_t depth)
{
    const struct layer *top = model->stack + model->stack_size;
    struct stage stage = {model->stack, model->stack};

    for (; stage.end < top && stage.end->depth <= depth; stage.end++) {
        stage.affine += stage.end->depth < depth;
    }
    return stage;
}

/* The same in stages, each of which makes the outputs of one depth, or their deltas. */
void drove_network_forward_stage(const struct pass *pass, size_t depth);
void drove_network_backward_stage(const struct pass *pass, size_t depth);

/* For a caller that runs the layers itself: comes before each one's `forward` or `backward`. */
void drove_network_survey(const struct pass *pass, const struct layer *layer,
                          enum direction direction);

/* Between the two directions: the losses, and the deltas of the scores. */
void drove_network_compare(const struct pass *pass);

#endif
