/* n / n_j for each feature, where n_j of all n rows hold feature j: how much more than its share a
 * weight pays of its penalty when it is touched.
 *
 * A step would miss the cache as often here as in the weights. But features come in order of
 * frequency, so nearly every cache line of this array repeats the one before, and is kept once. */
#ifndef DROVE_MODELS_INVERSE_FREQUENCY_H
#define DROVE_MODELS_INVERSE_FREQUENCY_H

#include "data/profile.h"

struct inverse_frequencies {
    const uint32_t *lines; /* how far before its place each line of them lies; NULL for none */
    const float *values;
    size_t plain; /* the values of this many features, the first, lie at their own places */
};

/* They live in the pool. The `hot` first features are kept plain, if they are few enough to stay in
 * the cache. */
struct inverse_frequencies drove_find_inverse_frequencies(const struct profile *profile,
                                                          size_t features, size_t hot,
                                                          struct pool *pool);

static inline float inverse_frequency(struct inverse_frequencies all, uint32_t feature)
{
    return all.values[feature - all.lines[feature / FLOATS_PER_LINE]];
}

#endif
