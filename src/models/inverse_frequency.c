#include "models/inverse_frequency.h"

#include <string.h>

#define MOST_PLAIN 16384

static bool repeats(const uint32_t *frequencies, size_t first, size_t count)
{
    return first > 0 && memcmp(frequencies + first, frequencies + first - FLOATS_PER_LINE,
                               count * sizeof *frequencies) == 0;
}

struct inverse_frequencies drove_find_inverse_frequencies(const struct profile *profile,
                                                          size_t features, size_t hot,
                                                          struct pool *pool)
{
    uint32_t *lines = drove_pool_take(pool, divide_up(features, FLOATS_PER_LINE), sizeof *lines);
    float *values = drove_pool_take(pool, features, sizeof *values);
    const size_t plain = hot <= MOST_PLAIN ? hot : 0;
    size_t start = 0;
    size_t used = 0;

    for (size_t first = 0; !pool->failed && first < features; first += FLOATS_PER_LINE) {
        const size_t count = smaller(FLOATS_PER_LINE, features - first);

        if (first < plain || !repeats(profile->frequencies, first, count)) {
            start = used;
            for (size_t j = first; j < first + count; j++) {
                values[used++] = (float)profile->rows / (float)larger(profile->frequencies[j], 1);
            }
        }
        lines[first / FLOATS_PER_LINE] = (uint32_t)(first - start);
    }
    return (struct inverse_frequencies){lines, values, plain};
}
