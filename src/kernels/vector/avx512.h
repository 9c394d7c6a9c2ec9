/* AVX-512: 32 registers of 16 floats. See vector.h. */
#ifndef DROVE_KERNELS_VECTOR_AVX512_H
#define DROVE_KERNELS_VECTOR_AVX512_H

#include "kernels/vector/x86.h"

#define KERNELS drove_avx512_kernels
#define KERNELS_NAME "avx512"
#define KERNELS_ISA ISA_AVX512

#define LANES ((size_t)16)
#define PANEL_VECTORS 4

typedef __m512 vector;

INLINE vector broadcast(float value)
{
    return _mm512_set1_ps(value);
}

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE float sum_lanes(vector lanes)
{
    const __m256 upper = _mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(lanes), 1));

    return sum_8_lanes(_mm512_castps512_ps256(lanes) + upper);
}

INLINE vector load(const float *from)
{
    return _mm512_loadu_ps(from);
}

INLINE void store(float *to, vector value)
{
    _mm512_storeu_ps(to, value);
}

INLINE __mmask16 first_lanes(size_t count)
{
    return (__mmask16)((1U << count) - 1);
}

INLINE vector load_first(const float *from, size_t count)
{
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

INLINE void store_first(float *to, vector value, size_t count)
{
    _mm512_mask_storeu_ps(to, first_lanes(count), value);
}

INLINE vector load_bytes(const uint8_t *from)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from)));
}

#endif
