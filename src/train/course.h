/* How far a run has come and what it has learnt of itself. With the planes of weights, this is all
 * that a checkpoint has to hold. */
#ifndef DROVE_TRAIN_COURSE_H
#define DROVE_TRAIN_COURSE_H

#include "base/exact_sum.h"

#include <stdbool.h>

/* Over an epoch's steps. All its members are counts, so tallies add up exactly. */
struct tally {
    struct exact_sum losses;
    struct exact_sum squares; /* of the gradients, where they are measured */
    int64_t steps;
};

static inline void add_tally(struct tally *total, const struct tally *part)
{
    drove_exact_sum_merge(&total->losses, &part->losses);
    drove_exact_sum_merge(&total->squares, &part->squares);
    total->steps += part->steps;
}

struct course {
    int64_t epoch;    /* completed */
    int64_t position; /* within the next, over all ranks */
    int64_t ending;   /* an enum ending, once the data has decided one */
    double seconds;   /* in the epochs alone */
    struct tally tally;

    /* Atomic, since Hogwild! workers read them while the leader steers. */
    _Atomic double rate;
    _Atomic double momentum;
    _Atomic bool may_retreat; /* the rate is drove's own */

    double plateau_share; /* of the rate */
    double plateau_loss;  /* the lowest so far */
    int64_t plateau_epochs;

    double best_loss; /* on the validation rows */
    int64_t best_epoch;

    double baseline;    /* the loss of having learnt nothing */
    int64_t retreats;   /* so far */
    int64_t good_epoch; /* the last whose weights were sound */
};

#endif
