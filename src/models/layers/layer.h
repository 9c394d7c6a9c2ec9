/* A layer of a network works on a block: the rows of a pass, and a range of columns.
 *
 * An affine layer makes the outputs of its depth from the inputs. The layers that follow it at that
 * depth change those outputs in place, and on the way back change their deltas in place. */
#ifndef DROVE_MODELS_LAYERS_LAYER_H
#define DROVE_MODELS_LAYERS_LAYER_H

#include "models/pass.h"

struct layer_kind {
    const char *name;

    /* Computes these columns of the layer's outputs. */
    void (*forward)(const struct pass *pass, const struct layer *layer, struct range columns);

    /* Computes the deltas of these columns of the layer's inputs. */
    void (*backward)(const struct pass *pass, const struct layer *layer, struct range columns);
};

extern const struct layer_kind drove_affine;

/* The choices of --activation, the default first. Ends with NULL. */
extern const struct layer_kind *const drove_activations[];

/* The place in that list; of its NULL for an unknown name. */
unsigned drove_activation_number(const char *name);

/* Outputs that lie end to end, and their deltas. */
struct units {
    size_t count;
    float *values;
    float *deltas;
    const struct kernels *kernels;
};

/* For an element-wise layer: calls `apply` on a block of its outputs, in as few runs as it can. */
static inline void apply_to_units(const struct pass *pass, const struct layer *layer,
                                  struct range columns, void (*apply)(const struct units *units))
{
    const size_t width = pass->model->widths[layer->depth + 1];
    const size_t rows_in_run = columns.count == width ? pass->count : 1;

    for (size_t row = 0; row < pass->count; row += rows_in_run) {
        const size_t first = row * width + columns.first;

        apply(&(struct units){
            .count = rows_in_run * columns.count,
            .values = pass_outputs(pass, layer->depth) + first,
            .deltas = pass_deltas(pass, layer->depth) + first,
            .kernels = pass->kernels,
        });
    }
}

#endif
