/* AVX2 with FMA: 16 registers of 8 floats. See vector.h. */
#ifndef DROVE_KERNELS_VECTOR_AVX2_H
#define DROVE_KERNELS_VECTOR_AVX2_H

#include "kernels/vector/x86.h"

#define KERNELS drove_avx2_kernels
#define KERNELS_NAME "avx2"
#define KERNELS_ISA ISA_AVX2

#define LANES ((size_t)8)
#define PANEL_VECTORS 2

typedef __m256 vector;

INLINE vector broadcast(float value)
{
    return _mm256_set1_ps(value);
}

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE float sum_lanes(vector lanes)
{
    return sum_8_lanes(lanes);
}

INLINE vector load(const float *from)
{
    return _mm256_loadu_ps(from);
}

INLINE void store(float *to, vector value)
{
    _mm256_storeu_ps(to, value);
}

INLINE vector load_first(const float *from, size_t count)
{
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);

    return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count), lanes));
}

/* In pieces of four, two and one: AMD's masked store is microcoded, and several times slower. */
INLINE void store_first(float *to, vector value, size_t count)
{
    __m128 rest = _mm256_castps256_ps128(value);

    if (count == LANES) {
        store(to, value);
    }
    if (count & 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(value, 1);
        to += 4;
    }
    if (count & 2) {
        _mm_storeu_si64(to, _mm_castps_si128(rest));
        rest = _mm_movehl_ps(rest, rest);
        to += 2;
    }
    if (count & 1) {
        *to = rest[0];
    }
}

INLINE vector load_bytes(const uint8_t *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}

#endif
