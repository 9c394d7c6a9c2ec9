/* Kernels that move some of a vector's lanes to the end of a list. Which lanes is as good as a coin
 * toss, so nothing here branches on it. */
#ifndef DROVE_KERNELS_VECTOR_PICKING_H
#define DROVE_KERNELS_VECTOR_PICKING_H

#include "kernels/kernels.h"
#include "kernels/vector/elementwise.h"

#include <string.h>

#ifdef FOR_AVX2
/* For each choice among four lanes, their numbers side by side, and then lanes that were not
 * chosen. */
static const int32_t chosen_first[16][4] = {
    {0, 0, 0, 0}, {0, 1, 1, 1}, {1, 0, 0, 0}, {0, 1, 2, 2}, {2, 0, 0, 0}, {0, 2, 1, 1},
    {1, 2, 0, 0}, {0, 1, 2, 3}, {3, 0, 0, 0}, {0, 3, 1, 1}, {1, 3, 0, 0}, {0, 1, 3, 2},
    {2, 3, 0, 0}, {0, 2, 3, 1}, {1, 2, 3, 0}, {0, 1, 2, 3},
};

INLINE size_t store_four_chosen(float *to, __m128 lanes, unsigned choice)
{
    const __m128i order = _mm_loadu_si128((const void *)chosen_first[choice]);

    _mm_storeu_ps(to, _mm_permutevar_ps(lanes, order));
    return (size_t)__builtin_popcount(choice);
}
#endif

/* Writes the chosen lanes side by side and zeros after them, and returns their number. */
INLINE size_t store_chosen(void *to, vector_bits lanes, vector_bits chosen)
{
#ifdef FOR_AVX512
    const __mmask16 mask = _mm512_test_epi32_mask((__m512i)chosen, (__m512i)chosen);

    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(mask, (__m512i)lanes));
    return (size_t)__builtin_popcount(mask);
#elif defined(FOR_AVX2)
    const vector kept = (vector)(lanes & chosen);
    const unsigned choice = (unsigned)_mm256_movemask_ps((vector)chosen);
    const size_t count = store_four_chosen(to, _mm256_castps256_ps128(kept), choice % 16);

    return count +
           store_four_chosen((float *)to + count, _mm256_extractf128_ps(kept, 1), choice / 16);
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

/* A vector's worth of a row. The lanes past its end hold zeros. */
struct entry_lanes {
    vector_bits columns;
    vector_bits values;
    vector_bits is_entry;
};

INLINE struct entry_lanes load_entries(struct sparse_row row, size_t at)
{
    const uint32_t count = (uint32_t)smaller(LANES, row.count - at);

    return (struct entry_lanes){
        .columns = (vector_bits)load_first((const float *)row.columns + at, count),
        .values = (vector_bits)load_first(row.values + at, count),
        .is_entry = (vector_bits)(lane_numbers() < count),
    };
}

/* Writes the chosen entries from a place in the lists on, and returns their number. */
INLINE size_t store_entries(struct lists to, size_t place, struct entry_lanes entries,
                            vector_bits chosen)
{
    store_chosen(to.columns + place, entries.columns, chosen);
    return store_chosen(to.values + place, entries.values, chosen);
}

static size_t pick(const struct sparse_row *row, struct range wanted, const struct lists *lists)
{
    const struct sparse_row from = *row;
    const struct lists to = *lists;
    size_t found = 0;

    for (size_t at = 0; at < from.count; at += LANES) {
        const struct entry_lanes entries = load_entries(from, at);
        const vector_bits places = entries.columns - (uint32_t)wanted.first;
        const vector_bits chosen =
            (vector_bits)(places < (uint32_t)wanted.count) & entries.is_entry;

        found += store_entries(to, found, entries, chosen);
    }
    return found;
}

static size_t split(const struct sparse_row *row, uint32_t boundary, const struct lists *below,
                    const struct lists *rest)
{
    const struct sparse_row from = *row;
    const struct lists low = *below;
    const struct lists high = *rest;
    size_t found = 0;

    for (size_t at = 0; at < from.count; at += LANES) {
        const struct entry_lanes entries = load_entries(from, at);
        const vector_bits is_high = (vector_bits)(entries.columns >= boundary);

        store_entries(high, at - found, entries, is_high);
        found += store_entries(low, found, entries, ~is_high & entries.is_entry);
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
