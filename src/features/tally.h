/* In how many rows each of some numbered things occurs: its document frequency. Starts as {0}. */
#ifndef DROVE_FEATURES_TALLY_H
#define DROVE_FEATURES_TALLY_H

#include "data/sort.h"
#include "features/features.h"

struct frequency {
    uint32_t rows;
    uint32_t last_row;
};

struct tally {
    size_t count;
    struct frequency *items;
    size_t capacity;
};

/* Gives the next number to a thing that occurs in `rows` rows. */
bool drove_tally_append(struct tally *tally, struct frequency frequency, drove_error *error);

/* Notes an occurrence. Rows come in order, and a new thing has the next number. */
static inline bool tally_note(struct tally *tally, uint32_t number, uint32_t row,
                              drove_error *error)
{
    if (number >= tally->count) {
        return drove_tally_append(tally, (struct frequency){1, row}, error);
    }
    tally->items[number].rows += tally->items[number].last_row != row;
    tally->items[number].last_row = row;
    return true;
}

/* The things that are kept, the most frequent first and ties by number: each one's rows as the key
 * and its number as the value. */
struct frequency_ranking {
    size_t count;
    struct keyed *items; /* for the caller to free */
};

/* Keeps as many as the settings allow, and warns of any others, calling them `what`. */
bool drove_tally_rank(struct frequency_ranking *ranking, const struct tally *tally,
                      const char *what, const struct feature_settings *settings,
                      drove_error *error);

#endif
