/* The hyperbolic tangent:    y = tanh(x)        dy/dx = 1 - y^2 */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

ELEMENTWISE void squash(const struct units *units)
{
    float *values = units->values;
    float *slopes = units->kept;

    units->kernels->tanh(units->count, values);

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        slopes[i] = 1 - values[i] * values[i];
    }
}

COMPILE_PER_ISA(squash, const struct units *)

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct units *) = PER_ISA(squash);

    apply_to_units(pass, layer, columns, loops[pass->kernels->isa]);
}

const struct layer_kind drove_tanh = {
    .name = "tanh",
    .keeps_units = true,
    .forward = forward,
    .backward = drove_multiply_by_slopes,
};
