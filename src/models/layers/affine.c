/* The affine layer:    outputs = inputs W + b        deltas of the inputs = deltas W' */
#include "models/layers/layer.h"

#include <string.h>

/* A sparse row is a weighted sum of rows of the embedding, which is made for all columns at once.
 */
static void multiply_sparse(const struct pass *pass, const float *bias, float *outputs)
{
    const size_t width = pass->embedding.width;
    struct sparse_row *entries = pass->activations->entries + pass->first;
    float *room = pass->room;

    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        entries[i] = view_sparse(pass->view, pass->rows[i], room);
        room += entries[i].count;

        if (bias != NULL) {
            pass->kernels->copy(width, bias, outputs + i * width);
        } else {
            memset(outputs + i * width, 0, width * sizeof *outputs);
        }
        pass->kernels->sparse_multiply(&entries[i], &pass->embedding, outputs + i * width);
    }
}

/* NULL where a later layer adds it. */
static const float *bias_of(const struct pass *pass, size_t depth)
{
    const struct tensor *bias = layer_tensor(pass->model, depth, TENSOR_BIAS);

    return bias->owner == NULL ? pass->weights + bias->offset : NULL;
}

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    const struct tensor *weights = layer_tensor(pass->model, layer->depth, TENSOR_WEIGHTS);
    const float *bias = bias_of(pass, layer->depth);
    float *outputs = pass_outputs(pass, layer->depth);

    if (is_embedding(weights, pass->view)) {
        multiply_sparse(pass, bias, outputs);
    } else {
        drove_pass_multiply(pass, weights, bias, columns, outputs);
    }
}

/* Each panel continues the sums of the one before, so their order is that of the whole matrix. */
static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    const struct tensor *weights = layer_tensor(pass->model, layer->depth, TENSOR_WEIGHTS);
    float *input_deltas = pass_deltas(pass, layer->depth - 1) + columns.first;
    struct panel panel = {0};

    for (size_t first = 0; first < weights->width; first += panel.columns.count) {
        panel = pass_panel(pass, weights, first);

        const struct product product = {
            .rows = pass->count,
            .columns = columns.count,
            .depth = panel.columns.count,
            .left = pass_deltas(pass, layer->depth) + first,
            .left_row_stride = weights->width,
            .left_depth_stride = 1,
            .right = pass->weights + panel.offset + columns.first * panel.columns.count,
            .right_stride = panel.columns.count,
            .start = first > 0 ? input_deltas : NULL,
            .start_stride = weights->rows,
            .result = input_deltas,
            .result_stride = weights->rows,
        };

        precision_of(pass, weights)->multiply_transposed(pass->kernels, &product);
    }
}

const struct layer_kind drove_affine = {.name = "affine", .forward = forward, .backward = backward};
