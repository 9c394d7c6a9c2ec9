/* What the adaptive optimisers share. */
#include "optim/optimizer.h"

#include <math.h>

ELEMENTWISE void take_roots(const struct span *span)
{
    const float correction = span->step->square_correction;
    const float *squares = span->state[0];
    float *divisors = span->divisors;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        divisors[i] = sqrtf(squares[i] * correction) + OPTIMIZER_EPSILON;
    }
}

COMPILE_PER_ISA(take_roots, const struct span *)

void drove_root_of_squares(const struct span *span, enum isa isa)
{
    static void (*const loops[ISA_COUNT])(const struct span *) = PER_ISA(take_roots);

    loops[isa](span);
}
