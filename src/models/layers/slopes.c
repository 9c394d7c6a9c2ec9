/* The way back through an element-wise layer that has kept its slopes. */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

ELEMENTWISE void multiply(const struct units *units)
{
    const float *slopes = units->kept;
    float *deltas = units->deltas;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        deltas[i] *= slopes[i];
    }
}

COMPILE_PER_ISA(multiply, const struct units *)

void drove_multiply_by_slopes(const struct pass *pass, const struct layer *layer,
                              struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct units *) = PER_ISA(multiply);

    apply_to_units(pass, layer, columns, loops[pass->kernels->isa]);
}
