#ifndef DROVE_TRAIN_STEP_TALLY_H
#define DROVE_TRAIN_STEP_TALLY_H

#include "base/exact_sum.h"

/* Over an epoch's steps. All its members are counts, so tallies add up exactly. */
struct tally {
    struct exact_sum losses;
    struct exact_sum squares; /* of the gradients, where they are measured */
    int64_t steps;            /* those whose squares count */
};

static inline void add_tally(struct tally *total, const struct tally *part)
{
    drove_exact_sum_merge(&total->losses, &part->losses);
    drove_exact_sum_merge(&total->squares, &part->squares);
    total->steps += part->steps;
}

#endif
