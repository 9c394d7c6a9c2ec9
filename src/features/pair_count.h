/* Finding the frequent pairs of numbers in rows, which is how n-grams and crosses are learnt.
 *
 * First each part of the rows sorts its pairs into shards by their hash. Then each shard is counted
 * by one worker, with no locks, in a table small enough to stay in its cache. */
#ifndef DROVE_FEATURES_PAIR_COUNT_H
#define DROVE_FEATURES_PAIR_COUNT_H

#include "features/tally.h"

struct pair_bins;

/* Rows come in order. */
bool drove_bin_pair(struct pair_bins *bins, struct pair pair, size_t row, drove_error *error);

struct pair_search {
    size_t parts;
    size_t most_occurrences; /* of all pairs together, to check the memory by */

    /* Calls drove_bin_pair for each pair of a part. Earlier parts have earlier rows. */
    bool (*list)(void *context, size_t part, struct pair_bins *bins, drove_error *error);
    void *context;

    size_t least_rows; /* rarer pairs are passed over */
    const char *what;  /* for messages, in the plural */
};

/* Adds the pairs that are kept to `pairs`, the most frequent first, and their frequencies to
 * `frequencies` unless it is NULL. */
bool drove_find_frequent_pairs(struct pairs *pairs, struct tally *frequencies,
                               const struct pair_search *search,
                               const struct feature_settings *settings, drove_error *error);

#endif
