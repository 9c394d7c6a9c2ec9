/* A layer of a network works on a block: the rows of a pass, and a range of columns.
 *
 * An affine layer makes the outputs of its depth from the inputs. The layers that follow it at that
 * depth change those outputs in place, and on the way back change their deltas in place. */
#ifndef DROVE_MODELS_LAYERS_LAYER_H
#define DROVE_MODELS_LAYERS_LAYER_H

#include "models/gradient.h"

struct layer_kind {
    const char *name;
    int format_version; /* that a file with this layer needs; 0 for any */
    bool keeps_units;   /* it has a number for each output, from the way up to the way back */

    /* Computes these columns of the layer's outputs. */
    void (*forward)(const struct pass *pass, const struct layer *layer, struct range columns);

    /* Computes the deltas of these columns of the layer's inputs. */
    void (*backward)(const struct pass *pass, const struct layer *layer, struct range columns);

    /* The rest are optional. A layer that couples rows makes a survey before each of those two: it
     * adds up these columns of all the pass's rows, into the pass's column sums. */
    void (*survey)(const struct pass *pass, const struct layer *layer, enum direction direction,
                   struct range columns);

    /* For a layer that owns tensors: as drove_accumulate; their starting values, if not zero; and
     * after training, their effect moved into the affine layer's. */
    void (*accumulate)(const struct pass *pass, size_t count, const struct tile *tile,
                       const float *start, float *sums);
    void (*start)(struct model *model, size_t depth);
    void (*fold)(struct model *model, size_t depth);
};

extern const struct layer_kind drove_affine;
extern const struct layer_kind drove_batch_norm;
extern const struct layer_kind drove_dropout;

/* The `backward` of an element-wise layer that keeps its slopes. */
void drove_multiply_by_slopes(const struct pass *pass, const struct layer *layer,
                              struct range columns);

/* The choices of --activation, the default first. Ends with NULL. */
extern const struct layer_kind *const drove_activations[];

/* The place in that list; of its NULL for an unknown name. */
unsigned drove_activation_number(const char *name);

/* Outputs that lie end to end, and their deltas. */
struct units {
    size_t count;
    float *values;
    float *deltas;
    float *kept; /* NULL unless the layer keeps units */
    const struct kernels *kernels;
};

/* For an element-wise layer: calls `apply` on a block of its outputs, in as few runs as it can. */
static inline void apply_to_units(const struct pass *pass, const struct layer *layer,
                                  struct range columns, void (*apply)(const struct units *units))
{
    const size_t width = pass->model->widths[layer->depth + 1];
    const size_t rows_in_run = columns.count == width ? pass->count : 1;
    float *kept = pass_kept(pass, layer);

    for (size_t row = 0; row < pass->count; row += rows_in_run) {
        const size_t first = row * width + columns.first;

        apply(&(struct units){
            .count = rows_in_run * columns.count,
            .values = pass_outputs(pass, layer->depth) + first,
            .deltas = pass_deltas(pass, layer->depth) + first,
            .kept = kept != NULL ? kept + first : NULL,
            .kernels = pass->kernels,
        });
    }
}

#endif
