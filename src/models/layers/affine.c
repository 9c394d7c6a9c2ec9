/* The affine layer:    outputs = inputs W + b        deltas of the inputs = deltas W' */
#include "models/layers/layer.h"

static const struct tensor *tensor_of(const struct model *model, const struct layer *layer,
                                      enum tensor_role role)
{
    const struct tensor *tensor = model->tensors;

    while (tensor->layer != layer->depth || tensor->role != role) {
        tensor++;
    }
    return tensor;
}

/* A sparse row is a weighted sum of rows of the embedding, which is made for all columns at once.
 */
static void multiply_sparse(const struct pass *pass, const float *bias, float *outputs)
{
    const size_t width = pass->embedding.width;
    struct sparse_row *entries = pass->activations->entries + pass->first;
    float *room = pass->room;

    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        entries[i] = drove_view_sparse(pass->view, pass->rows[i], room);
        room += entries[i].count;

        pass->kernels->copy(width, bias, outputs + i * width);
        pass->kernels->sparse_multiply(&entries[i], &pass->embedding, outputs + i * width);
    }
}

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    const struct tensor *weights = tensor_of(pass->model, layer, TENSOR_WEIGHTS);
    const float *bias = pass->weights + tensor_of(pass->model, layer, TENSOR_BIAS)->offset;
    float *outputs = pass_outputs(pass, layer->depth);

    if (is_embedding(weights, pass->view)) {
        multiply_sparse(pass, bias, outputs);
    } else {
        drove_pass_multiply(pass, weights, bias, columns, outputs);
    }
}

static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    const struct tensor *weights = tensor_of(pass->model, layer, TENSOR_WEIGHTS);

    pass->kernels->multiply_transposed(&(struct product){
        .rows = pass->count,
        .columns = columns.count,
        .depth = weights->width,
        .left = pass_deltas(pass, layer->depth),
        .left_row_stride = weights->width,
        .left_depth_stride = 1,
        .right = pass->weights + weights->offset + columns.first * weights->width,
        .right_stride = weights->width,
        .result = pass_deltas(pass, layer->depth - 1) + columns.first,
        .result_stride = weights->rows,
    });
}

const struct layer_kind drove_affine = {.name = "affine", .forward = forward, .backward = backward};
