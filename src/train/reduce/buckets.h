/* The transposition of a sparse synchronous step. Each worker sorts the entries of its rows by the
 * worker that owns their column, keeping the rows' order, so that no owner has to search every row.
 */
#ifndef DROVE_TRAIN_REDUCE_BUCKETS_H
#define DROVE_TRAIN_REDUCE_BUCKETS_H

#include "train/plan/ownership.h"
#include "train/reduce/cells.h"

struct bucket_entry {
    uint32_t column;
    float value; /* for an embedding one wide, already times the row's delta */
};

struct buckets {
    struct ownership ownership;
    size_t *ends; /* [owners + 1]: an owner's entries lie from the end before its own */
    struct bucket_entry *entries;
    uint32_t *terms; /* for a wider embedding: whose deltas each entry multiplies */
};

struct buckets drove_buckets_take(struct ownership ownership, size_t capacity, size_t width,
                                  struct pool *pool);

void drove_buckets_fill(struct buckets *buckets, const struct activations *activations,
                        struct range terms);

/* Adds one owner's entries to its sums. */
void drove_buckets_deliver(const struct buckets *buckets, size_t owner,
                           const struct kernels *kernels, const struct activations *activations,
                           struct touched *touched);

void drove_buckets_add_to_cells(const struct buckets *buckets, size_t owner, cell *cells);

#endif
