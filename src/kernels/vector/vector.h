/* What the vector kernels know of an instruction set; the compiler's flags say which. Its header
 * defines:
 *
 *     vector                             LANES floats, on which + - * / and comparisons work
 *     PANEL_VECTORS                      the width of a register tile of six rows
 *     broadcast(x)                       x in every lane
 *     multiply_add(a, b, c)              a b + c, rounded once, as fmaf does
 *     sum_lanes(v)                       in a fixed order
 *     load(from), store(to, v)           at any alignment
 *     load_first(from, count)            up to LANES floats, then zeros; touches no more
 *     store_first(to, v, count)          likewise
 *     load_bytes(from)                   LANES bytes, as floats
 *     transpose_4x4(from, stride, to, stride)
 *     KERNELS, KERNELS_NAME, KERNELS_ISA */
#ifndef DROVE_KERNELS_VECTOR_VECTOR_H
#define DROVE_KERNELS_VECTOR_VECTOR_H

#include "base/sizes.h"

#include <stdbool.h>
#include <stdint.h>

/* A function whose sizes are constants where it is called. Once it is inlined and its loops are
 * unrolled, its arrays of vectors live in registers. Sanitizers make unrolled loops slow to
 * compile, so their builds set KEEP_LOOPS. */
#define INLINE static inline __attribute__((always_inline))
#if defined(KEEP_LOOPS)
#define UNROLLED
#define TWO_AT_A_TIME
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#define TWO_AT_A_TIME _Pragma("clang loop unroll_count(2)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#define TWO_AT_A_TIME _Pragma("GCC unroll 2")
#endif

#if defined(FOR_AVX512) || defined(FOR_AVX512_BF16)
#include "kernels/vector/avx512.h"
#elif defined(FOR_AVX2)
#include "kernels/vector/avx2.h"
#elif defined(FOR_NEON)
#include "kernels/vector/neon.h"
#else
#error "compile with the flags of an instruction set: see m4/drove_isa.m4"
#endif

#define PANEL_COLUMNS (PANEL_VECTORS * LANES)

/* Vector `index` of a run of `width` floats that takes `vectors` vectors. Only the last can be
 * partial, and a constant width of whole vectors needs no mask at all. */
INLINE vector load_part(const float *run, size_t index, size_t vectors, size_t width)
{
    const bool whole = index + 1 < vectors || (__builtin_constant_p(width) && width % LANES == 0);

    return whole ? load(run + index * LANES)
                 : load_first(run + index * LANES, width - index * LANES);
}

INLINE void store_part(float *run, vector value, size_t index, size_t vectors, size_t width)
{
    if (index + 1 < vectors || width == vectors * LANES) {
        store(run + index * LANES, value);
    } else {
        store_first(run + index * LANES, value, width - index * LANES);
    }
}

#endif
