/* What AVX2 and AVX-512 share. */
#ifndef DROVE_KERNELS_VECTOR_X86_H
#define DROVE_KERNELS_VECTOR_X86_H

#include <immintrin.h>

INLINE float sum_8_lanes(__m256 lanes)
{
    const __m128 four = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);

    return two[0] + two[1];
}

INLINE void transpose_4x4(const float *from, size_t from_stride, float *to, size_t to_stride)
{
    __m128 a = _mm_loadu_ps(from);
    __m128 b = _mm_loadu_ps(from + from_stride);
    __m128 c = _mm_loadu_ps(from + 2 * from_stride);
    __m128 d = _mm_loadu_ps(from + 3 * from_stride);

    _MM_TRANSPOSE4_PS(a, b, c, d);
    _mm_storeu_ps(to, a);
    _mm_storeu_ps(to + to_stride, b);
    _mm_storeu_ps(to + 2 * to_stride, c);
    _mm_storeu_ps(to + 3 * to_stride, d);
}

#endif
