/* The hyperbolic tangent:    y = tanh(x)        dy/dx = 1 - y^2 */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

static void squash(const struct units *units)
{
    units->kernels->tanh(units->count, units->values);
}

ELEMENTWISE void multiply_by_slope(const struct units *units)
{
    const float *values = units->values;
    float *deltas = units->deltas;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        deltas[i] *= 1 - values[i] * values[i];
    }
}

COMPILE_PER_ISA(multiply_by_slope, const struct units *)

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    apply_to_units(pass, layer, columns, squash);
}

static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct units *) = PER_ISA(multiply_by_slope);

    apply_to_units(pass, layer, columns, loops[pass->kernels->isa]);
}

const struct layer_kind drove_tanh = {.name = "tanh", .forward = forward, .backward = backward};
