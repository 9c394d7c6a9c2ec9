/* Kernels that treat each element alone. A tail takes the same operations as the body. */
#ifndef DROVE_KERNELS_VECTOR_ELEMENTWISE_H
#define DROVE_KERNELS_VECTOR_ELEMENTWISE_H

#include "kernels/float_bits.h"
#include "kernels/vector/vector.h"

#include <math.h>

/* A vector's bits. A comparison gives all ones in the lanes where it holds. */
typedef uint32_t vector_bits __attribute__((vector_size(sizeof(vector))));

static void add_scaled(size_t count, float factor, const float *terms, float *sums)
{
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        store(sums + at, multiply_add(broadcast(factor), load(terms + at), load(sums + at)));
    }

    const size_t rest = count - at;

    /* A lone float is often read back at once, which a masked store would delay. */
    if (rest == 1) {
        sums[at] = fmaf(factor, terms[at], sums[at]);
    } else if (rest > 1) {
        const vector old = load_first(sums + at, rest);

        store_first(sums + at, multiply_add(broadcast(factor), load_first(terms + at, rest), old),
                    rest);
    }
}

INLINE void copy(size_t count, const float *from, float *to)
{
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        store(to + at, load(from + at));
    }

    const size_t rest = count - at;

    if (rest == 1) {
        to[at] = from[at];
    } else if (rest > 1) {
        store_first(to + at, load_first(from + at, rest), rest);
    }
}

/* As scalar.c's, with masks for its branches. */
INLINE vector nearest_bfloat16(vector values)
{
    const vector_bits bits = (vector_bits)values;
    const vector_bits is_nan = (vector_bits)((bits & ~FLOAT_SIGN_BIT) > FLOAT_EXPONENT_BITS);
    const vector_bits is_tiny = (vector_bits)((bits & FLOAT_EXPONENT_BITS) == 0);
    const vector_bits half = 0x7FFF + (bits >> 16 & 1);
    const vector_bits rounded = (bits + (half & ~is_nan)) | (is_nan & FLOAT_QUIET_BIT);

    return (vector)(rounded & BFLOAT16_BITS & ~(is_tiny & ~FLOAT_SIGN_BIT));
}

static void round_to_bfloat16(size_t count, const float *from, float *to)
{
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        store(to + at, nearest_bfloat16(load(from + at)));
    }
    if (at < count) {
        store_first(to + at, nearest_bfloat16(load_first(from + at, count - at)), count - at);
    }
}

/* 1/255 in two parts gives every byte its correctly rounded quotient, with no division. */
static void widen(size_t count, const uint8_t *bytes, float *values)
{
    const float high = 1.0F / 255;
    const float low = (float)(1.0 / 255 - high);
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        const vector whole = load_bytes(bytes + at);

        store(values + at, multiply_add(whole, broadcast(high), whole * low));
    }
    for (; at < count; at++) {
        values[at] = (float)bytes[at] / 255;
    }
}

/* NaN fails both comparisons, and so passes through. */
INLINE vector clamp_lanes(vector x, float least, float most)
{
    const vector_bits low = (vector_bits)(x < broadcast(least));
    const vector_bits high = (vector_bits)(x > broadcast(most));

    return (vector)(((vector_bits)x & ~(low | high)) | ((vector_bits)broadcast(least) & low) |
                    ((vector_bits)broadcast(most) & high));
}

/* Adding this leaves no room for a fraction: the sum's low bits hold the nearest whole number. */
#define ROUNDER 0x1.8p23F

INLINE vector nearest_whole(vector x)
{
    return (x + ROUNDER) - ROUNDER;
}

/* For whole n from -126 to 127, written straight into the exponent. */
INLINE vector power_of_two(vector n)
{
    return (vector)((vector_bits)(n + (ROUNDER + 127)) << 23);
}

/* e^x = 2^twos (1 + excess) */
struct exponential {
    vector twos;
    vector excess;
};

/* x = twos ln 2 + r with |r| <= ln 2 / 2, where seven terms of Taylor's series give e^r - 1 to
 * a quarter of a unit in the last place. ln 2 comes in two parts, so that r keeps its digits. */
INLINE struct exponential split_exponential(vector x)
{
    static const float coefficients[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2};
    const float ln2_high = (float)M_LN2;
    const float ln2_low = (float)(M_LN2 - ln2_high);
    const vector twos = nearest_whole(x * (float)M_LOG2E);
    const vector r =
        multiply_add(twos, broadcast(-ln2_low), multiply_add(twos, broadcast(-ln2_high), x));
    vector series = broadcast(1.0F / 5040);

    UNROLLED
    for (size_t i = 0; i < COUNT_OF(coefficients); i++) {
        series = multiply_add(series, r, broadcast(coefficients[i]));
    }
    return (struct exponential){twos, multiply_add(series, r * r, r)};
}

/* Beyond the clamp a float is 0 or infinite. The power of two is applied in halves, since near
 * those ends it is no float itself. */
static inline vector exp_lanes(vector x)
{
    const struct exponential e = split_exponential(clamp_lanes(x, -104, 89));
    const vector half = nearest_whole(e.twos * 0.5F);

    return (e.excess + 1) * power_of_two(half) * power_of_two(e.twos - half);
}

/* tanh |x| = m / (m + 2) with m = e^(2|x|) - 1, formed without cancellation near 0. */
static inline vector tanh_lanes(vector x)
{
    const vector size = (vector)((vector_bits)x & ~FLOAT_SIGN_BIT);
    const struct exponential e = split_exponential(2 * clamp_lanes(size, 0, 10));
    const vector scale = power_of_two(e.twos);
    const vector m = multiply_add(scale, e.excess, scale - 1);

    return (vector)((vector_bits)(m / (m + 2)) | ((vector_bits)x & FLOAT_SIGN_BIT));
}

INLINE void map(vector (*function)(vector), size_t count, float *values)
{
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        store(values + at, function(load(values + at)));
    }
    if (at < count) {
        store_first(values + at, function(load_first(values + at, count - at)), count - at);
    }
}

static void exp_each(size_t count, float *values)
{
    map(exp_lanes, count, values);
}

static void tanh_each(size_t count, float *values)
{
    map(tanh_lanes, count, values);
}

#endif
