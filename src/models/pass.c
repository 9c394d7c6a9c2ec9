#include "models/pass.h"

#include "data/narrow_rows.h"
#include "models/layers/layer.h"

static void take_for_stack(struct activations *activations, const struct model *model, size_t rows,
                           struct pool *pool)
{
    for (size_t i = 0; i < model->stack_size; i++) {
        const struct layer *layer = &model->stack[i];
        const size_t width = model->widths[layer->depth + 1];

        activations->kept[i] =
            layer->kind->keeps_units ? drove_pool_take(pool, rows, width * sizeof(float)) : NULL;
        if (layer->kind->survey != NULL) {
            activations->column_sums[layer->depth] =
                drove_pool_take(pool, 2 * SUMS_PER_COLUMN * width, sizeof(double));
        }
    }
}

void drove_activations_take(struct activations *activations, const struct model *model,
                            const struct view *view, size_t rows, struct pool *pool)
{
    const size_t terms = rows * model->terms_per_row;

    for (size_t layer = 0; layer < model->layers; layer++) {
        if (layer == 0 && has_embedding(model, view)) {
            activations->entries = drove_pool_take(pool, terms, sizeof *activations->entries);
        } else {
            activations->inputs[layer] =
                drove_pool_take(pool, terms, model->widths[layer] * sizeof(float));
        }
        activations->deltas[layer] =
            drove_pool_take(pool, terms, model->widths[layer + 1] * sizeof(float));
    }
    take_for_stack(activations, model, rows, pool);
}

size_t drove_activation_bytes(const struct model *model, const struct view *view)
{
    size_t bytes =
        has_embedding(model, view) ? sizeof(struct sparse_row) : model->widths[0] * sizeof(float);

    for (size_t layer = 0; layer < model->layers; layer++) {
        bytes += 2 * model->widths[layer + 1] * sizeof(float);
    }
    for (const struct layer *layer = model->stack; layer < model->stack + model->stack_size;
         layer++) {
        bytes += layer->kind->keeps_units ? model->widths[layer->depth + 1] * sizeof(float) : 0;
    }
    return bytes * model->terms_per_row;
}

struct pass drove_pass_take(const struct model *model, const struct view *view,
                            const struct kernels *kernels, size_t rows, size_t entries,
                            struct pool *pool)
{
    const struct tensor *last = feature_tensor(model);

    return (struct pass){
        .model = model,
        .kernels = kernels,
        .precision = &drove_float32,
        .view = view,
        .weights = model->parameters,
        .embedding = {.shared = model->parameters + last->offset, .width = last->width},
        .room = drove_pool_take(pool, has_embedding(model, view) ? entries : 0, sizeof(float)),
        .scores = drove_pool_take(pool, rows, model->outputs * sizeof(float)),
        .losses = drove_pool_take(pool, rows, sizeof(float)),
    };
}

void drove_pass_fetch_dense(const struct pass *pass)
{
    float *inputs = pass_inputs(pass, 0);

    if (drove_has_narrow_rows(pass->view)) {
        drove_fetch_narrow_rows(pass->view, pass->kernels->isa, pass->rows, pass->count,
                                pass->upcoming, inputs);
        return;
    }
    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        drove_view_dense(pass->view, pass->kernels, pass->rows[i],
                         inputs + i * pass->model->widths[0]);
    }
}

void drove_pass_multiply(const struct pass *pass, const struct tensor *tensor, const float *bias,
                         struct range columns, float *outputs)
{
    const struct panel panel = pass_panel(pass, tensor, columns.first);
    struct product product = {
        .rows = pass->count,
        .columns = columns.count,
        .depth = tensor->rows,
        .left = pass_inputs(pass, tensor->layer),
        .left_row_stride = tensor->rows,
        .left_depth_stride = 1,
        .right = pass->weights + panel.offset,
        .right_stride = panel.columns.count,
        .start = bias != NULL ? bias + columns.first : NULL,
        .result = outputs + columns.first,
        .result_stride = tensor->width,
    };

    /* A single column is also a single row, along which whole vectors can run. */
    if (tensor->width == 1) {
        product.right_stride = tensor->rows;
        pass->kernels->multiply_transposed(&product);
    } else {
        precision_of(pass, tensor)->multiply(pass->kernels, &product);
    }
}
