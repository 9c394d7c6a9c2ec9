/* Which worker sums and updates a column of an embedding in a synchronous step.
 *
 * Each owns one range of columns, and the ranges cost a step the same. Columns are in order of
 * frequency, so the first workers own a few hot ones each, and the last a long tail. Ranges are cut
 * between runs: the first 256 runs are single columns, and later ones grow, 128 to an octave. */
#ifndef DROVE_TRAIN_PLAN_OWNERSHIP_H
#define DROVE_TRAIN_PLAN_OWNERSHIP_H

#include "data/profile.h"
#include "models/model.h"

#define RUN_BITS 7

struct ownership {
    size_t owners;          /* the first so many workers; the others own nothing */
    const uint32_t *firsts; /* [owners + 1]: where each one's range starts */
    const uint16_t *owner_of_run;
};

/* For batches of so many rows. It lives in the pool. */
struct ownership drove_share_columns(const struct profile *profile, const struct tensor *embedding,
                                     size_t batch, size_t workers, struct pool *pool);

static inline size_t run_of(uint32_t column)
{
    const unsigned shift = 31 - RUN_BITS - (unsigned)__builtin_clz(column | 1U << RUN_BITS);

    return (shift << RUN_BITS) + (column >> shift);
}

static inline size_t owner_of(struct ownership ownership, uint32_t column)
{
    return ownership.owner_of_run[run_of(column)];
}

static inline struct range owned_columns(struct ownership ownership, size_t worker)
{
    const size_t first = ownership.firsts[smaller(worker, ownership.owners)];

    return (struct range){first, ownership.firsts[smaller(worker + 1, ownership.owners)] - first};
}

#endif
