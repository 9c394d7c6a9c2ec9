/* Counter-based random numbers. A draw is a pure function of a key and a position, so no result
 * depends on which worker asks or in what order, and a resumed run has no generator to restore. */
#ifndef DROVE_BASE_RANDOM_H
#define DROVE_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Models depend on these values: add new ones at the end. */
enum purpose {
    FOR_WEIGHTS,
    FOR_ORDER,
    FOR_NOISE,
    FOR_SPLITS,
    FOR_SAMPLES,
    FOR_SEARCH,
    FOR_GENERATED_DATA,
};

/* A bijection in which every input bit reaches every output bit (SplitMix64's constants). */
static inline uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* Also derives a key from a key. */
static inline uint64_t random_bits(uint64_t key, uint64_t position)
{
    return mix_bits(key + (position + 1) * 0x9E3779B97F4A7C15U);
}

/* The same in 32 bits, which vector units can multiply (MurmurHash3's constants). */
static inline uint32_t random_word(uint32_t key, uint32_t position)
{
    uint32_t bits = key + position * 0x9E3779B9U;

    bits = (bits ^ (bits >> 16)) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35U;
    return bits ^ (bits >> 16);
}

static inline uint64_t random_key(uint64_t seed, enum purpose purpose, uint64_t epoch)
{
    return random_bits(random_bits(mix_bits(seed), purpose), epoch);
}

/* In [0, 1). */
static inline double random_uniform(uint64_t key, uint64_t position)
{
    return (double)(random_bits(key, position) >> 11) * 0x1p-53;
}

static inline size_t random_below(uint64_t key, uint64_t position, size_t bound)
{
    return (size_t)(((unsigned __int128)random_bits(key, position) * bound) >> 64);
}

/* Mean 0, variance 1. */
double drove_random_normal(uint64_t key, uint64_t position);

/* A shuffle of 0 .. count - 1 that takes no memory and can be read at any position. */
struct permutation {
    uint64_t key;
    uint32_t count;
    uint32_t side; /* the least whole number whose square is at least count */
    uint32_t rounds;
    const uint16_t *shifts; /* NULL, or [rounds x side]; see drove_tabulate */
};

struct permutation drove_permutation(uint64_t key, size_t count);
uint32_t drove_permute(const struct permutation *permutation, size_t position);

/* The same for `count` positions in a row, and faster. */
void drove_permute_many(const struct permutation *permutation, size_t first, size_t count,
                        uint32_t *results);

static inline size_t table_size(const struct permutation *permutation)
{
    return (size_t)permutation->rounds * permutation->side;
}

/* Works out all its random numbers into shifts[table_size], which makes drove_permute_many faster
 * again. No result changes. */
void drove_tabulate(struct permutation *permutation, uint16_t *shifts);

#endif
