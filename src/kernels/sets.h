/* The kernels of each instruction set. Only those that configure found exist, and only
 * choose.c knows which of them the CPU runs. */
#ifndef DROVE_KERNELS_SETS_H
#define DROVE_KERNELS_SETS_H

#include "kernels/precision.h"

extern const struct kernels drove_scalar_kernels;
extern const struct kernels drove_avx2_kernels;
extern const struct kernels drove_avx512_kernels;
extern const struct kernels drove_neon_kernels;

extern const struct precision drove_avx512_bfloat16;

#endif
