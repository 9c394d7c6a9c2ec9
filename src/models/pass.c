#include "models/pass.h"

void drove_factors_take(struct factors *factors, const struct model *model, const struct view *view,
                        size_t rows, struct pool *pool)
{
    const size_t terms = rows * terms_per_row(model);

    for (size_t layer = 0; layer < model->layers; layer++) {
        if (layer == 0 && has_table(model, view)) {
            factors->entries = drove_pool_take(pool, terms, sizeof *factors->entries);
        } else {
            factors->inputs[layer] =
                drove_pool_take(pool, terms, model->widths[layer] * sizeof(float));
        }
        factors->deltas[layer] =
            drove_pool_take(pool, terms, model->widths[layer + 1] * sizeof(float));
    }
}

size_t drove_factor_bytes(const struct model *model, const struct view *view)
{
    size_t bytes =
        has_table(model, view) ? sizeof(struct sparse_row) : model->widths[0] * sizeof(float);

    for (size_t layer = 0; layer < model->layers; layer++) {
        bytes += 2 * model->widths[layer + 1] * sizeof(float);
    }
    return bytes * terms_per_row(model);
}

struct pass drove_pass_take(const struct model *model, const struct view *view,
                            const struct kernels *kernels, size_t rows, size_t entries,
                            struct pool *pool)
{
    const struct tensor *last = feature_tensor(model);

    return (struct pass){
        .model = model,
        .kernels = kernels,
        .view = view,
        .weights = model->parameters,
        .table = {.shared = model->parameters + last->offset, .width = last->width},
        .room = drove_pool_take(pool, has_table(model, view) ? entries : 0, sizeof(float)),
        .scores = drove_pool_take(pool, rows, model->outputs * sizeof(float)),
        .losses = drove_pool_take(pool, rows, sizeof(float)),
    };
}

void drove_pass_fetch_dense(const struct pass *pass)
{
    float *inputs = pass_inputs(pass, 0);

    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        drove_view_dense(pass->view, pass->kernels, pass->rows[i],
                         inputs + i * pass->model->widths[0]);
    }
}

void drove_pass_multiply(const struct pass *pass, const struct tensor *tensor, const float *bias,
                         float *outputs)
{
    struct product product = {
        .rows = pass->count,
        .columns = tensor->width,
        .depth = tensor->rows,
        .left = pass_inputs(pass, tensor->layer),
        .left_row_stride = tensor->rows,
        .left_depth_stride = 1,
        .right = pass->weights + tensor->offset,
        .right_stride = tensor->width,
        .start = bias,
        .result = outputs,
        .result_stride = tensor->width,
    };

    /* A single column is also a single row, along which whole vectors can run. */
    if (tensor->width == 1) {
        product.right_stride = tensor->rows;
        pass->kernels->multiply_transposed(&product);
    } else {
        pass->kernels->multiply(&product);
    }
}
