/* bfloat16 with AVX512-BF16. A lane holds two steps of the depth, and one instruction multiplies
 * and adds both, as two multiply-adds would. It takes the upper half first, so that is where the
 * earlier step goes: the order of the sum is then float32's, wherever the depth is cut. */
#include "kernels/bfloat16/blocks.h"
#include "kernels/sets.h"
#include "kernels/vector/vector.h"

INLINE vector add_pair_products(vector left, vector right, vector sums)
{
    return _mm512_dpbf16_ps(sums, (__m512bh)left, (__m512bh)right);
}

#define ADD_PRODUCTS add_pair_products
#include "kernels/vector/transposed.h"

#define ROWS_AHEAD 8

/* Up to LANES floats from `at`, and the filler for those past the end. */
INLINE vector load_or_fill(const float *run, size_t at, size_t count, vector filler)
{
    if (at >= count) {
        return filler;
    }
    return _mm512_mask_loadu_ps(filler, first_lanes(smaller(count - at, LANES)), run + at);
}

/* Rounds 32 floats to halves of lanes, in order. */
INLINE __m512i to_halves(vector first, vector second)
{
    return (__m512i)_mm512_cvtne2ps_pbh(second, first);
}

INLINE vector pair_neighbours(vector first, vector second)
{
    return (vector)_mm512_rol_epi32(to_halves(first, second), 16);
}

/* Lane i takes half i as its upper half, and half 16 + i as its lower. */
INLINE vector pair_rows(vector earlier, vector later)
{
    const __v16si lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const __v16si halves = lanes << 16 | (lanes + 16);

    return (vector)_mm512_permutexvar_epi16((__m512i)halves, to_halves(earlier, later));
}

/* These write whole vectors: a block's rows have room for them. */
INLINE void pack_row(const float *from, size_t count, vector filler, float *to)
{
    size_t at = 0;

    for (; at + 2 * LANES <= count; at += 2 * LANES) {
        store(to + at / 2, pair_neighbours(load(from + at), load(from + at + LANES)));
    }
    if (at < count) {
        store(to + at / 2, pair_neighbours(load_or_fill(from, at, count, filler),
                                           load_or_fill(from, at + LANES, count, filler)));
    }
}

INLINE void pack_two_rows(const float *earlier, size_t stride, size_t count, float *to)
{
    const float *later = earlier + stride;
    size_t at = 0;

    for (; at + LANES <= count; at += LANES) {
        __builtin_prefetch(earlier + ROWS_AHEAD * stride + at);
        __builtin_prefetch(later + ROWS_AHEAD * stride + at);
        store(to + at, pair_rows(load(earlier + at), load(later + at)));
    }
    if (at < count) {
        store(to + at,
              pair_rows(load_first(earlier + at, count - at), load_first(later + at, count - at)));
    }
}

INLINE void pack_last_row(const float *from, size_t count, vector filler, float *to)
{
    for (size_t at = 0; at < count; at += LANES) {
        store(to + at, pair_rows(load_or_fill(from, at, count, filler), filler));
    }
}

static void pack_along(const struct kernels *kernels, struct operand_block block)
{
    (void)kernels;
    for (size_t row = 0; row < block.rows; row++) {
        pack_row(block.from + row * block.from_stride, block.columns, broadcast(block.filler),
                 block.to + row * block.to_stride);
    }
}

static void pack_down(const struct kernels *kernels, struct operand_block block)
{
    const size_t pairs = block.rows / 2;

    (void)kernels;
    for (size_t pair = 0; pair < pairs; pair++) {
        pack_two_rows(block.from + 2 * pair * block.from_stride, block.from_stride, block.columns,
                      block.to + pair * block.to_stride);
    }
    if (block.rows % 2 != 0) {
        pack_last_row(block.from + 2 * pairs * block.from_stride, block.columns,
                      broadcast(block.filler), block.to + pairs * block.to_stride);
    }
}

static void multiply_pairs(const struct kernels *kernels, const struct product *product)
{
    (void)kernels;
    multiply(product);
}

static void multiply_transposed_pairs(const struct kernels *kernels, const struct product *product)
{
    (void)kernels;
    multiply_by_transposing(product);
}

static const struct precision of_pairs = {
    .multiply = multiply_pairs,
    .multiply_transposed = multiply_transposed_pairs,
};

static const struct packing pairs = {
    .steps_per_lane = 2,
    .pack_along = pack_along,
    .pack_down = pack_down,
    .of_lanes = &of_pairs,
};

static void multiply_floats(const struct kernels *kernels, const struct product *product)
{
    drove_multiply_in_blocks(&pairs, kernels, product);
}

static void multiply_transposed_floats(const struct kernels *kernels, const struct product *product)
{
    drove_multiply_transposed_in_blocks(&pairs, kernels, product);
}

const struct precision drove_avx512_bfloat16 = {
    .name = "bfloat16",
    .multiply = multiply_floats,
    .multiply_transposed = multiply_transposed_floats,
};
