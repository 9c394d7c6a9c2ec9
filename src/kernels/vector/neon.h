/* NEON on 64-bit Arm: 32 registers of 4 floats, and no masks. See vector.h. */
#ifndef DROVE_KERNELS_VECTOR_NEON_H
#define DROVE_KERNELS_VECTOR_NEON_H

#include <arm_neon.h>

#define KERNELS drove_neon_kernels
#define KERNELS_NAME "neon"
#define KERNELS_ISA ISA_NEON

#define LANES ((size_t)4)
#define PANEL_VECTORS 4

typedef float32x4_t vector;

INLINE vector broadcast(float value)
{
    return vdupq_n_f32(value);
}

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return vfmaq_f32(c, a, b);
}

INLINE float sum_lanes(vector lanes)
{
    return vaddvq_f32(lanes);
}

INLINE vector load(const float *from)
{
    return vld1q_f32(from);
}

INLINE void store(float *to, vector value)
{
    vst1q_f32(to, value);
}

INLINE vector load_first(const float *from, size_t count)
{
    return (vector){count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0,
                    count > 3 ? from[3] : 0};
}

INLINE void store_first(float *to, vector value, size_t count)
{
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        if (lane < count) {
            to[lane] = value[lane];
        }
    }
}

INLINE vector load_bytes(const uint8_t *from)
{
    uint32_t four;

    __builtin_memcpy(&four, from, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four)))));
}

INLINE void transpose_4x4(const float *from, size_t from_stride, float *to, size_t to_stride)
{
    const float32x4x2_t even = vzipq_f32(load(from), load(from + 2 * from_stride));
    const float32x4x2_t odd = vzipq_f32(load(from + from_stride), load(from + 3 * from_stride));

    store(to, vzip1q_f32(even.val[0], odd.val[0]));
    store(to + to_stride, vzip2q_f32(even.val[0], odd.val[0]));
    store(to + 2 * to_stride, vzip1q_f32(even.val[1], odd.val[1]));
    store(to + 3 * to_stride, vzip2q_f32(even.val[1], odd.val[1]));
}

#endif
