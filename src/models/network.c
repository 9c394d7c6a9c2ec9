#include "models/network.h"

#include "kernels/per_isa.h"

#include <stdio.h>
#include <string.h>

/* Layers lie in the flat vector from the last to the first, each as its bias and then its weights,
 * which puts the tensor with a row for each feature at the end. */
static const struct tensor *bias_of(const struct model *model, size_t layer)
{
    return &model->tensors[2 * (model->layers - 1 - layer)];
}

static const struct tensor *weights_of(const struct model *model, size_t layer)
{
    return bias_of(model, layer) + 1;
}

static void add_tensor(struct model *model, const char *stem, enum tensor_role role, size_t layer)
{
    char name[32];

    snprintf(name, sizeof name, model->layers > 1 ? "%s.%zu" : "%s", stem, layer);
    drove_model_add_tensor(model, name, role, layer, role == TENSOR_BIAS ? 1 : model->widths[layer],
                           model->widths[layer + 1]);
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

    for (size_t layer = model->layers; layer-- > 0;) {
        add_tensor(model, "bias", TENSOR_BIAS, layer);
        add_tensor(model, "weights", TENSOR_WEIGHTS, layer);
    }
}

struct units {
    size_t count;
    float *values; /* after the activation */
    float *deltas;
};

ELEMENTWISE void relu(const struct units *units)
{
    float *values = units->values;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        values[i] = values[i] < 0 ? 0 : values[i];
    }
}

ELEMENTWISE void through_relu(const struct units *units)
{
    const float *values = units->values;
    float *deltas = units->deltas;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        const float delta = deltas[i];

        deltas[i] = values[i] > 0 ? delta : 0;
    }
}

ELEMENTWISE void through_tanh(const struct units *units)
{
    const float *values = units->values;
    float *deltas = units->deltas;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        deltas[i] *= 1 - values[i] * values[i];
    }
}

COMPILE_PER_ISA(relu, const struct units *)
COMPILE_PER_ISA(through_relu, const struct units *)
COMPILE_PER_ISA(through_tanh, const struct units *)

/* The hidden units that feed a layer. */
static struct units units_below(const struct pass *pass, size_t layer)
{
    return (struct units){
        .count = pass->count * pass->model->widths[layer],
        .values = pass_inputs(pass, layer),
        .deltas = pass_deltas(pass, layer - 1),
    };
}

static void activate(const struct pass *pass, size_t layer)
{
    static void (*const rectify[ISA_COUNT])(const struct units *) = PER_ISA(relu);
    const struct units units = units_below(pass, layer);

    if (pass->model->settings.activation == ACTIVATION_TANH) {
        pass->kernels->tanh(units.count, units.values);
    } else {
        rectify[pass->kernels->isa](&units);
    }
}

static void multiply_sparse(const struct pass *pass, const float *bias, float *outputs)
{
    const size_t width = pass->table.width;
    struct sparse_row *entries = pass->factors->entries + pass->first;
    float *room = pass->room;

    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        entries[i] = drove_view_sparse(pass->view, pass->rows[i], room);
        room += entries[i].count;

        pass->kernels->copy(width, bias, outputs + i * width);
        pass->kernels->sparse_multiply(&entries[i], &pass->table, outputs + i * width);
    }
}

/* Also leaves the top layer's deltas, which the loss has at hand. */
static void compare_with_targets(const struct pass *pass)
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

void drove_network_forward(const struct pass *pass)
{
    const struct model *model = pass->model;
    const bool is_sparse = has_table(model, pass->view);

    if (!is_sparse) {
        drove_pass_fetch_dense(pass);
    }

    for (size_t layer = 0; layer < model->layers; layer++) {
        const bool is_top = layer + 1 == model->layers;
        const float *bias = pass->weights + bias_of(model, layer)->offset;
        float *outputs = is_top ? pass->scores : pass_inputs(pass, layer + 1);

        if (layer == 0 && is_sparse) {
            multiply_sparse(pass, bias, outputs);
        } else {
            drove_pass_multiply(pass, weights_of(model, layer), bias, outputs);
        }
        if (!is_top) {
            activate(pass, layer + 1);
        }
    }

    if (pass->losses != NULL) {
        compare_with_targets(pass);
    }
}

/* deltas[layer - 1] = (deltas[layer] weights[layer]') * the activation's slope */
void drove_network_backward(const struct pass *pass)
{
    static void (*const slopes[][ISA_COUNT])(const struct units *) = {
        [ACTIVATION_RELU] = PER_ISA(through_relu),
        [ACTIVATION_TANH] = PER_ISA(through_tanh),
    };
    const struct model *model = pass->model;

    for (size_t layer = model->layers - 1; layer > 0; layer--) {
        const struct tensor *weights = weights_of(model, layer);
        const struct units units = units_below(pass, layer);

        pass->kernels->multiply_transposed(&(struct product){
            .rows = pass->count,
            .columns = weights->rows,
            .depth = weights->width,
            .left = pass_deltas(pass, layer),
            .left_row_stride = weights->width,
            .left_depth_stride = 1,
            .right = pass->weights + weights->offset,
            .right_stride = weights->width,
            .result = units.deltas,
            .result_stride = weights->rows,
        });
        slopes[model->settings.activation][pass->kernels->isa](&units);
    }
}
