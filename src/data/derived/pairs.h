/* A set of distinct pairs of numbers, numbered in the order in which they were added. Starts
 * as {0}. */
#ifndef DROVE_DATA_DERIVED_PAIRS_H
#define DROVE_DATA_DERIVED_PAIRS_H

#include "base/error.h"
#include "base/prefetch.h"
#include "base/random.h"

#define NO_PAIR UINT32_MAX

struct pair {
    uint32_t first;
    uint32_t second;
};

struct pair_slot {
    struct pair pair;
    uint32_t number; /* NO_PAIR in an empty slot */
};

struct pairs {
    size_t count;
    struct pair *items;
    size_t capacity;
    struct pair_slot *slots; /* a hash table, indexed by the low bits of hash_pair */
    size_t slot_count;
};

static inline uint64_t hash_pair(struct pair pair)
{
    return mix_bits((uint64_t)pair.first << 32 | pair.second);
}

/* Makes room for `count` pairs in all, which saves growing step by step. */
bool drove_pairs_reserve(struct pairs *pairs, size_t count, drove_error *error);

/* The pair's number, old or new; NO_PAIR if memory ran out. */
uint32_t drove_pairs_add(struct pairs *pairs, struct pair pair, drove_error *error);

/* The pair's number, or NO_PAIR. */
uint32_t drove_pairs_find(const struct pairs *pairs, struct pair pair);

/* A large set misses the cache on most searches, so ask ahead for those that are coming. */
static inline void prefetch_pair_slot(const struct pairs *pairs, struct pair pair)
{
    if (pairs->count > 0) {
        prefetch(&pairs->slots[hash_pair(pair) & (pairs->slot_count - 1)]);
    }
}

/* Free the copy also after a failure. */
bool drove_pairs_copy(struct pairs *copy, const struct pairs *pairs, drove_error *error);
bool drove_pairs_equal(const struct pairs *a, const struct pairs *b);
void drove_pairs_free(struct pairs *pairs);

#endif
