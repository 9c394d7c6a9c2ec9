/* Accumulating the products of activations and deltas into a gradient. */
#ifndef DROVE_MODELS_GRADIENT_H
#define DROVE_MODELS_GRADIENT_H

#include "models/pass.h"

/* Some rows of a tensor, or of one of its panels, and so a run of the parameters. */
struct tile {
    const struct tensor *tensor;
    struct range rows;
    struct range columns;
};

static inline struct tile whole_tensor(const struct tensor *tensor)
{
    return (struct tile){tensor, {0, tensor->rows}, {0, tensor->width}};
}

static inline struct range tile_parameters(const struct tile *tile)
{
    const size_t panel = tile->tensor->offset + tile->columns.first * tile->tensor->rows;

    return (struct range){panel + tile->rows.first * tile->columns.count,
                          tile->rows.count * tile->columns.count};
}

/* Whether a tensor is trained, and every step touches all of it. */
static inline bool is_dense(const struct tensor *tensor, const struct view *view)
{
    return tensor->role != TENSOR_FIXED && !is_embedding(tensor, view);
}

/* sums = start + the tile's gradient over the first `count` rows of the pass's activations, added
 * in the order of the rows. `start` is NULL for zero, and may be `sums`. */
void drove_accumulate(const struct pass *pass, size_t count, const struct tile *tile,
                      const float *start, float *sums);

/* Adds the pass's gradient for every dense tensor to `gradient`, laid out as the parameters. */
void drove_add_dense_gradient(const struct pass *pass, float *gradient);

#endif
