/* The rectifier:    y = max(x, 0)        dy/dx = 1 where y > 0, else 0 */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

ELEMENTWISE void rectify(const struct units *units)
{
    float *values = units->values;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        values[i] = values[i] < 0 ? 0 : values[i];
    }
}

ELEMENTWISE void multiply_by_slope(const struct units *units)
{
    const float *values = units->values;
    float *deltas = units->deltas;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        const float delta = deltas[i];

        deltas[i] = values[i] > 0 ? delta : 0;
    }
}

COMPILE_PER_ISA(rectify, const struct units *)
COMPILE_PER_ISA(multiply_by_slope, const struct units *)

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct units *) = PER_ISA(rectify);

    apply_to_units(pass, layer, columns, loops[pass->kernels->isa]);
}

static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct units *) = PER_ISA(multiply_by_slope);

    apply_to_units(pass, layer, columns, loops[pass->kernels->isa]);
}

const struct layer_kind drove_relu = {.name = "relu", .forward = forward, .backward = backward};
