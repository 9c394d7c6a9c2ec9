/* Compiles an element-wise loop once for each instruction set, so that an optimiser can be plain C
 * in a file of its own and still run on wide vectors. The loop takes one pointer:
 *
 *     ELEMENTWISE void apply(const struct span *span) { ... }
 *     COMPILE_PER_ISA(apply, const struct span *)
 *     ... .apply = PER_ISA(apply) ...        then call .apply[kernels->isa](span)
 *
 * Nothing is fused or reordered, so every copy gives the same bits. */
#ifndef DROVE_KERNELS_PER_ISA_H
#define DROVE_KERNELS_PER_ISA_H

#include "kernels/kernels.h"

#define ELEMENTWISE static inline __attribute__((always_inline))

#ifdef __x86_64__

#define COMPILE_PER_ISA(loop, type)                                                      \
    __attribute__((target("avx2"))) static void loop##_avx2(type argument)               \
    {                                                                                    \
        loop(argument);                                                                  \
    }                                                                                    \
    __attribute__((target("avx512f,avx512vl"))) static void loop##_avx512(type argument) \
    {                                                                                    \
        loop(argument);                                                                  \
    }

#define PER_ISA(loop)                                                                 \
    {                                                                                 \
        [ISA_SCALAR] = (loop), [ISA_AVX2] = loop##_avx2, [ISA_AVX512] = loop##_avx512 \
    }

#else

#define COMPILE_PER_ISA(loop, type)
#define PER_ISA(loop)                              \
    {                                              \
        [ISA_SCALAR] = (loop), [ISA_NEON] = (loop) \
    }

#endif

#endif
