#include "models/network.h"

#include "models/compare.h"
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

static void add_vector(struct model *model, const char *stem, enum tensor_role role, size_t layer,
                       const struct layer_kind *owner)
{
    add_tensor(model, stem,
               (struct tensor){.role = role, .layer = layer, .rows = 1, .owner = owner});
}

/* From the top layer down, which puts the tensor with a row for each feature at the end. */
static void add_tensors(struct model *model)
{
    for (size_t layer = model->layers; layer-- > 0;) {
        const bool is_normalized = model->settings.batch_norm && layer + 1 < model->layers;
        const struct tensor weights = {
            .role = TENSOR_WEIGHTS,
            .storage = layer == 0 ? STORAGE_EMBEDDING : STORAGE_DENSE,
            .layer = layer,
            .rows = model->widths[layer],
        };

        if (is_normalized) {
            add_vector(model, "gain", TENSOR_GAIN, layer, &drove_batch_norm);
            add_vector(model, "mean", TENSOR_MEAN, layer, &drove_batch_norm);
            add_vector(model, "variance", TENSOR_VARIANCE, layer, &drove_batch_norm);
        }
        add_vector(model, "bias", TENSOR_BIAS, layer, is_normalized ? &drove_batch_norm : NULL);
        add_tensor(model, "weights", weights);
    }
}

static void push_layer(struct model *model, const struct layer_kind *kind, size_t depth)
{
    model->stack[model->stack_size++] = (struct layer){kind, depth};
    model->couples_rows |= kind->survey != NULL;
}

static void stack_layers(struct model *model)
{
    const size_t top = model->layers - 1;

    for (size_t depth = 0; depth < top; depth++) {
        push_layer(model, &drove_affine, depth);
        if (model->settings.batch_norm) {
            push_layer(model, &drove_batch_norm, depth);
        }
        push_layer(model, drove_activations[model->settings.activation], depth);
        if (model->settings.dropout > 0) {
            push_layer(model, &drove_dropout, depth);
        }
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

static void choose_loss(struct model *model, const struct loss *usual)
{
    const struct loss *asked = model->settings.loss;
    const bool is_unusual =
        asked != NULL && asked->task == usual->task && strcmp(asked->name, usual->name) != 0;

    model->loss = is_unusual ? asked : usual;
    model->settings.loss = is_unusual ? asked : NULL;
}

void drove_network_shape(struct model *model, const struct schema *schema, const struct loss *usual)
{
    const struct layer_widths *hidden = &model->settings.hidden;
    const bool many_classes = schema->task == TASK_CLASSIFY && schema->classes.count > 2;

    choose_loss(model, usual != NULL ? usual : usual_loss(schema));
    model->outputs = many_classes ? schema->classes.count : 1;
    model->layers = hidden->count + 1;

    model->widths[0] = schema->features;
    memcpy(model->widths + 1, hidden->widths, hidden->count * sizeof *hidden->widths);
    model->widths[model->layers] = model->outputs;

    add_tensors(model);
    stack_layers(model);
}

/* No tensor moves to a later place, so all can move within the one vector. */
static void keep_tensors(const struct model *from, const struct model *to)
{
    size_t end = 0;

    for (const struct tensor *tensor = to->tensors; tensor <= feature_tensor(to); tensor++) {
        const size_t count = tensor->rows * tensor->width;
        const size_t offset = drove_model_tensor(from, tensor->name)->offset;

        memset(to->parameters + end, 0, (tensor->offset - end) * sizeof(float));
        memmove(to->parameters + tensor->offset, from->parameters + offset, count * sizeof(float));
        end = tensor->offset + count;
    }
}

void drove_network_fold(struct model *model, const struct schema *schema)
{
    struct model plain = {
        .settings = model->settings, .terms_per_row = 1, .parameters = model->parameters};

    for (size_t i = 0; i < model->stack_size; i++) {
        if (model->stack[i].kind->fold != NULL) {
            model->stack[i].kind->fold(model, model->stack[i].depth);
        }
    }
    plain.settings.batch_norm = false;
    plain.settings.dropout = 0;
    drove_network_shape(&plain, schema, NULL);
    keep_tensors(model, &plain);
    *model = plain;
}

void drove_network_compare(const struct pass *pass)
{
    const struct model *model = pass->model;
    const size_t outputs = model->outputs;
    const struct comparison how = comparison_of(model, pass->kernels);
    const bool classifies = pass->view->data->schema.task == TASK_CLASSIFY;
    float *deltas = pass_deltas(pass, model->layers - 1);

    if (drove_compares_together(pass)) {
        drove_compare_together(pass);
        return;
    }
    for (size_t i = 0; i < pass->count; i++, deltas += outputs) {
        const float target = view_target(pass->view, pass->rows[i]);
        const float weight = view_weight(pass->view, pass->rows[i]);

        if (classifies && target == UNSEEN_CLASS) {
            pass->losses[i] = 0;
            memset(deltas, 0, outputs * sizeof *deltas);
            continue;
        }

        pass->losses[i] =
            weight * model->loss->compare(&how, pass->scores + i * outputs, target, deltas);
        for (size_t k = 0; weight != 1 && k < outputs; k++) {
            deltas[k] *= weight;
        }
    }
}

void drove_network_survey(const struct pass *pass, const struct layer *layer,
                          enum direction direction)
{
    if (layer->kind->survey == NULL || (direction == FORWARD && !is_training(pass))) {
        return;
    }
    if (pass->team.survey != NULL) {
        pass->team.survey(pass->team.context, layer, direction);
    } else {
        layer->kind->survey(pass, layer, direction, output_columns(pass->model, layer->depth));
    }
}

void drove_network_forward_stage(const struct pass *pass, size_t depth)
{
    const struct stage stage = stage_at(pass->model, depth);

    for (const struct layer *layer = stage.affine; layer < stage.end; layer++) {
        drove_network_survey(pass, layer, FORWARD);
        if (pass->count > 0) {
            layer->kind->forward(pass, layer, output_columns(pass->model, depth));
        }
    }
}

void drove_network_backward_stage(const struct pass *pass, size_t depth)
{
    const struct stage stage = stage_at(pass->model, depth);

    for (const struct layer *layer = stage.end; layer > stage.affine; layer--) {
        drove_network_survey(pass, layer, BACKWARD);
        if (pass->count > 0) {
            layer->kind->backward(pass, layer, output_columns(pass->model, depth));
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
        drove_network_forward_stage(pass, depth);
    }
    if (pass->losses != NULL) {
        drove_network_compare(pass);
    }
}

void drove_network_backward(const struct pass *pass)
{
    for (size_t depth = pass->model->layers - 1; depth-- > 0;) {
        drove_network_backward_stage(pass, depth);
    }
}
