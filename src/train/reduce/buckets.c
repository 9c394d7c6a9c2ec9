#include "train/reduce/buckets.h"

#include <string.h>

struct buckets drove_buckets_take(struct ownership ownership, size_t capacity, size_t width,
                                  struct pool *pool)
{
    return (struct buckets){
        .ownership = ownership,
        .ends = drove_pool_take(pool, ownership.owners + 1, sizeof(size_t)),
        .entries = drove_pool_take(pool, capacity, sizeof(struct bucket_entry)),
        .terms = width > 1 ? drove_pool_take(pool, capacity, sizeof(uint32_t)) : NULL,
    };
}

/* Leaves each owner's start where its end will be. */
static void count_entries(const struct buckets *buckets, const struct activations *activations,
                          struct range terms)
{
    const size_t owners = buckets->ownership.owners;
    size_t *counts = buckets->ends + 1;
    size_t start = 0;

    memset(buckets->ends, 0, (owners + 1) * sizeof *buckets->ends);
    for (size_t term = terms.first; term < terms.first + terms.count; term++) {
        const struct sparse_row row = activations->entries[term];

        for (size_t i = 0; i < row.count; i++) {
            counts[owner_of(buckets->ownership, row.columns[i])]++;
        }
    }
    for (size_t owner = 0; owner < owners; owner++) {
        const size_t count = counts[owner];

        counts[owner] = start;
        start += count;
    }
}

void drove_buckets_fill(struct buckets *buckets, const struct activations *activations,
                        struct range terms)
{
    const struct buckets own = *buckets;
    size_t *next = own.ends + 1;

    count_entries(&own, activations, terms);
    for (size_t term = terms.first; term < terms.first + terms.count; term++) {
        const struct sparse_row row = activations->entries[term];
        const float delta = own.terms == NULL ? activations->deltas[0][term] : 1;

        for (size_t i = 0; i < row.count; i++) {
            const size_t place = next[owner_of(own.ownership, row.columns[i])]++;

            own.entries[place] = (struct bucket_entry){row.columns[i], row.values[i] * delta};
            if (own.terms != NULL) {
                own.terms[place] = (uint32_t)term;
            }
        }
    }
}

void drove_buckets_deliver(const struct buckets *buckets, size_t owner,
                           const struct kernels *kernels, const struct activations *activations,
                           struct touched *touched)
{
    const size_t end = buckets->ends[owner + 1];
    const struct bucket_entry *entries = buckets->entries;
    struct touched set = *touched; /* a copy, which stores to the lists cannot alias */

    if (set.width == 1) {
        for (size_t i = buckets->ends[owner]; i < end; i++) {
            set.sums[touch(&set, entries[i].column, 1)] += entries[i].value;
        }
    } else {
        for (size_t i = buckets->ends[owner]; i < end; i++) {
            kernels->add_scaled(set.width, entries[i].value,
                                activations->deltas[0] + buckets->terms[i] * set.width,
                                set.sums + touch(&set, entries[i].column, 1) * set.width);
        }
    }
    touched->count = set.count;
}

void drove_buckets_add_to_cells(const struct buckets *buckets, size_t owner, cell *cells)
{
    const size_t end = buckets->ends[owner + 1];
    const struct bucket_entry *entries = buckets->entries;

    for (size_t i = buckets->ends[owner]; i < end; i++) {
        cells[entries[i].column] += (cell){entries[i].value, 1};
    }
}
