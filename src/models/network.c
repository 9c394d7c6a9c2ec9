#include "models/network.h"

#include "models/layers/layer.h"

#include <stdio.h>
#include <string.h>

static void add_tensor(struct model *model, const char *stem, struct tensor tensor)
{
    snprintf(tensor.name, sizeof tensor.name, model->layers > 1 ? "%s.%u" : "%s", stem,
             (unsigned char)tensor.layer);
    tensor.width = model->widths[tensor.layer + 1];
    drove_model_add_tensor(model, tensor);
}

/* From the top layer down, which puts the tensor with a row for each feature at the end. */
static void add_tensors(struct model *model)
{
    for (size_t layer = model->layers; layer-- > 0;) {
        const struct tensor bias = {.role = TENSOR_BIAS, .layer = layer, .rows = 1};
        const struct tensor weights = {
            .role = TENSOR_WEIGHTS,
            .storage = layer == 0 ? STORAGE_EMBEDDING : STORAGE_DENSE,
            .layer = layer,
            .rows = model->widths[layer],
        };

        add_tensor(model, "bias", bias);
        add_tensor(model, "weights", weights);
    }
}

static void push_layer(struct model *model, const struct layer_kind *kind, size_t depth)
{
    model->stack[model->stack_size++] = (struct layer){kind, depth};
}

static void stack_layers(struct model *model)
{
    const size_t top = model->layers - 1;

    for (size_t depth = 0; depth < top; depth++) {
        push_layer(model, &drove_affine, depth);
        push_layer(model, drove_activations[model->settings.activation], depth);
    }
    push_layer(model, &drove_affine, top);
}

static const struct loss *usual_loss(const struct schema *schema)
{
    if (schema->task == TASK_REGRESS) {
        return &drove_squared_loss;
    }
    return schema->classes.count > 2 ? &drove_softmax_loss : &drove_logistic_loss;
}

void drove_network_shape(struct model *model, const struct schema *schema, const struct loss *loss)
{
    const struct layer_widths *hidden = &model->settings.hidden;
    const bool many_classes = schema->task == TASK_CLASSIFY && schema->classes.count > 2;

    model->loss = loss != NULL ? loss : usual_loss(schema);
    model->outputs = many_classes ? schema->classes.count : 1;
    model->layers = hidden->count + 1;

    model->widths[0] = schema->features;
    memcpy(model->widths + 1, hidden->widths, hidden->count * sizeof *hidden->widths);
    model->widths[model->layers] = model->outputs;

    add_tensors(model);
    stack_layers(model);
}

void drove_network_compare(const struct pass *pass)
{
    const struct model *model = pass->model;
    const size_t outputs = model->outputs;
    const bool classifies = pass->view->data->schema.task == TASK_CLASSIFY;
    float *deltas = pass_deltas(pass, model->layers - 1);

    for (size_t i = 0; i < pass->count; i++, deltas += outputs) {
        const float target = view_target(pass->view, pass->rows[i]);
        const float weight = view_weight(pass->view, pass->rows[i]);

        if (classifies && target == UNSEEN_CLASS) {
            pass->losses[i] = 0;
            memset(deltas, 0, outputs * sizeof *deltas);
            continue;
        }

        pass->losses[i] = weight * model->loss->compare(pass->kernels, outputs,
                                                        pass->scores + i * outputs, target, deltas);
        for (size_t k = 0; weight != 1 && k < outputs; k++) {
            deltas[k] *= weight;
        }
    }
}

void drove_network_forward_stage(const struct pass *pass, size_t depth, struct range columns)
{
    const struct model *model = pass->model;

    for (const struct layer *layer = model->stack; layer < model->stack + model->stack_size;
         layer++) {
        if (layer->depth == depth) {
            layer->kind->forward(pass, layer, columns);
        }
    }
}

/* A layer's inputs are the outputs of the one below it in the stack. */
void drove_network_backward_stage(const struct pass *pass, size_t depth, struct range columns)
{
    const struct model *model = pass->model;

    for (const struct layer *layer = model->stack + model->stack_size - 1; layer > model->stack;
         layer--) {
        if (layer[-1].depth == depth) {
            layer->kind->backward(pass, layer, columns);
        }
    }
}

void drove_network_forward(const struct pass *pass)
{
    const struct model *model = pass->model;

    if (!has_embedding(model, pass->view)) {
        drove_pass_fetch_dense(pass);
    }
    for (size_t depth = 0; depth < model->layers; depth++) {
        drove_network_forward_stage(pass, depth, output_columns(model, depth));
    }
    if (pass->losses != NULL) {
        drove_network_compare(pass);
    }
}

void drove_network_backward(const struct pass *pass)
{
    for (size_t depth = pass->model->layers - 1; depth-- > 0;) {
        drove_network_backward_stage(pass, depth, output_columns(pass->model, depth));
    }
}
