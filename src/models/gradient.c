#include "models/gradient.h"

#include "models/layers/layer.h"

static void accumulate_products(const struct pass *pass, size_t count, const struct tile *tile,
                                const float *start, float *sums)
{
    static const float one = 1;
    const struct tensor *tensor = tile->tensor;
    const float *inputs = pass->activations->inputs[tensor->layer];
    const float *deltas = pass->activations->deltas[tensor->layer];
    struct product product = {
        .rows = tile->rows.count,
        .columns = tile->columns.count,
        .depth = count,
        .right = deltas + tile->columns.first,
        .right_stride = tensor->width,
        .start = start,
        .start_stride = tile->columns.count,
        .result = sums,
        .result_stride = tile->columns.count,
        .next_written = pass->updates_tiles ? pass->weights + tile_parameters(tile).first : NULL,
    };

    if (tensor->role == TENSOR_BIAS) {
        product.left = &one;
    } else if (tensor->width > 1) {
        product.left = inputs + tile->rows.first;
        product.left_row_stride = 1;
        product.left_depth_stride = tensor->rows;
    } else {
        /* With one output, the transposed product has the same numbers and fills the vectors. */
        product.rows = 1;
        product.columns = tile->rows.count;
        product.left = deltas;
        product.left_depth_stride = 1;
        product.right = inputs + tile->rows.first;
        product.right_stride = tensor->rows;
    }
    precision_of(pass, tensor)->multiply(pass->kernels, &product);
}

void drove_accumulate(const struct pass *pass, size_t count, const struct tile *tile,
                      const float *start, float *sums)
{
    if (tile->tensor->owner != NULL) {
        tile->tensor->owner->accumulate(pass, count, tile, start, sums);
    } else {
        accumulate_products(pass, count, tile, start, sums);
    }
}

void drove_add_dense_gradient(const struct pass *pass, float *gradient)
{
    const struct model *model = pass->model;

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tile tile = whole_tensor(&model->tensors[i]);
        float *sums = gradient + tile.tensor->offset;

        if (is_dense(tile.tensor, pass->view)) {
            drove_accumulate(pass, pass->count, &tile, sums, sums);
        }
    }
}
