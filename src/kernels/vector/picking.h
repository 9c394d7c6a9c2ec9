/* Kernels that move some of a vector's lanes to the end of a list. Which lanes is as good as a coin
 * toss, so nothing here branches on it. */
#ifndef DROVE_KERNELS_VECTOR_PICKING_H
#define DROVE_KERNELS_VECTOR_PICKING_H

#include "kernels/kernels.h"
#include "kernels/vector/elementwise.h"

#include <string.h>

/* Writes the chosen lanes side by side and zeros after them, and returns their number. */
INLINE size_t store_chosen(void *to, vector_bits lanes, vector_bits chosen)
{
#ifdef FOR_AVX512
    const __mmask16 mask = _mm512_test_epi32_mask((__m512i)chosen, (__m512i)chosen);

    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(mask, (__m512i)lanes));
    return (size_t)__builtin_popcount(mask);
#else
    const vector_bits kept = lanes & chosen;
    size_t count = 0;

    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        const uint32_t lane = kept[i];

        memcpy((char *)to + count * sizeof lane, &lane, sizeof lane);
        count += chosen[i] & 1;
    }
    return count;
#endif
}

INLINE vector_bits lane_numbers(void)
{
    static const uint32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vector_bits numbers;

    memcpy(&numbers, counting, sizeof numbers);
    return numbers;
}

static size_t pick(const struct sparse_row *row, struct range wanted, const struct lists *lists)
{
    const struct sparse_row from = *row;
    const struct lists to = *lists;
    size_t found = 0;

    for (size_t at = 0; at < from.count; at += LANES) {
        const uint32_t count = (uint32_t)smaller(LANES, from.count - at);
        const vector_bits columns =
            (vector_bits)load_first((const float *)from.columns + at, count);
        const vector_bits values = (vector_bits)load_first(from.values + at, count);
        const vector_bits places = columns - (uint32_t)wanted.first;
        const vector_bits chosen =
            (vector_bits)((places < (uint32_t)wanted.count) & (lane_numbers() < count));

        store_chosen(to.columns + found, columns, chosen);
        found += store_chosen(to.values + found, values, chosen);
    }
    return found;
}

/* Every other float of two vectors, from the first or from the second. */
INLINE vector_bits every_other(const float *pairs, size_t first)
{
    vector lanes;

#ifdef __clang__
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        lanes[i] = pairs[2 * i + first];
    }
#else
    lanes =
        __builtin_shuffle(load(pairs), load(pairs + LANES), 2 * lane_numbers() + (uint32_t)first);
#endif
    return (vector_bits)lanes;
}

static size_t sweep(float *cells, struct range columns, const struct lists *lists)
{
    const struct lists to = *lists;
    size_t found = 0;

    for (size_t at = columns.first; at < columns.first + columns.count; at += LANES) {
        const vector_bits values = every_other(cells + 2 * at, 0);
        const vector_bits hits = every_other(cells + 2 * at, 1);
        const vector_bits chosen = (vector_bits)(hits != 0);

        store(cells + 2 * at, broadcast(0));
        store(cells + 2 * at + LANES, broadcast(0));
        store_chosen(to.columns + found, lane_numbers() + (uint32_t)at, chosen);
        store_chosen(to.values + found, values, chosen);
        found += store_chosen(to.hits + found, hits, chosen);
    }
    return found;
}

#endif
