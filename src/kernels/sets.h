/* The kernels of each instruction set. Only those that configure found exist, and only
 * drove_kernels_choose knows which of them the CPU runs. */
#ifndef DROVE_KERNELS_SETS_H
#define DROVE_KERNELS_SETS_H

#include "kernels/kernels.h"

extern const struct kernels drove_scalar_kernels;
extern const struct kernels drove_avx2_kernels;
extern const struct kernels drove_avx512_kernels;
extern const struct kernels drove_neon_kernels;

#endif
