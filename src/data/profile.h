/* The counts that defaults, buffers and the sparse penalty depend on. */
#ifndef DROVE_DATA_PROFILE_H
#define DROVE_DATA_PROFILE_H

#include "base/memory.h"
#include "data/view.h"

/* Over all ranks. */
struct profile {
    size_t rows;
    size_t entries;
    size_t longest_row;

    /* Of the targets, scaled and weighted as the view has them. */
    const double *class_shares; /* [classes] */
    double target_mean;         /* of values */
    double target_mean_square;

    /* For sparse rows and ratings, else NULL and 1: */
    const uint32_t *frequencies; /* [features]: the rows that hold each */
    double top_share;            /* of the rows, that hold the most frequent feature */
};

/* The profile's memory is the pool's or the data set's. `is_whole` says that the ranks' views
 * together are every row of the file. */
bool drove_profile(struct profile *profile, const struct view *view, bool is_whole, size_t threads,
                   const struct ranks *ranks, struct pool *pool);

static inline double entries_per_row(const struct profile *profile)
{
    return (double)profile->entries / (double)profile->rows;
}

/* That hold the feature. */
static inline double share_of_rows(const struct profile *profile, size_t feature)
{
    return profile->frequencies != NULL
               ? (double)profile->frequencies[feature] / (double)profile->rows
               : 1;
}

/* The most entries that any `rows` distinct rows can hold; with replacement, the first bound. */
static inline size_t most_entries(const struct profile *profile, size_t rows, bool may_repeat)
{
    const size_t most = rows * profile->longest_row;

    return may_repeat ? most : smaller(most, profile->entries);
}

#endif
