/* Dropout (Srivastava et al.): in a training step each unit is zeroed with probability p, and the
 * others are divided by 1 - p, so that prediction has nothing to do.
 *
 * A unit's fate is a function of the step, the layer, the row and the column. It does not depend on
 * which worker computes it. */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

struct thinning {
    uint32_t key; /* of the row */
    uint32_t threshold;
    float gain;
    struct range columns;
    float *values; /* the row's */
    float *slopes;
};

ELEMENTWISE void thin(const struct thinning *row)
{
    const uint32_t key = row->key;
    const uint32_t threshold = row->threshold;
    const uint32_t first = (uint32_t)row->columns.first;
    const float gain = row->gain;
    float *values = row->values + first;
    float *slopes = row->slopes + first;

#pragma omp simd
    for (size_t i = 0; i < row->columns.count; i++) {
        slopes[i] = random_word(key, first + (uint32_t)i) < threshold ? 0 : gain;
        values[i] *= slopes[i];
    }
}

COMPILE_PER_ISA(thin, const struct thinning *)

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct thinning *) = PER_ISA(thin);
    const double chance = pass->model->settings.dropout;
    const size_t width = pass->model->widths[layer->depth + 1];
    const uint64_t key = random_bits(random_bits(pass->random_key, pass->step), layer->depth);

    for (size_t i = 0; is_training(pass) && i < pass->count; i++) {
        loops[pass->kernels->isa](&(struct thinning){
            .key = (uint32_t)random_bits(key, pass->rows[i]),
            .threshold = (uint32_t)(chance * 0x1p32),
            .gain = (float)(1 / (1 - chance)),
            .columns = columns,
            .values = pass_outputs(pass, layer->depth) + i * width,
            .slopes = pass_kept(pass, layer) + i * width,
        });
    }
}

static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    if (is_training(pass)) {
        drove_multiply_by_slopes(pass, layer, columns);
    }
}

const struct layer_kind drove_dropout = {
    .name = "dropout",
    .keeps_units = true,
    .forward = forward,
    .backward = backward,
};
