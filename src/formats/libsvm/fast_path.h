/* The fast path of the LIBSVM parser. In most files nearly every entry is plain, like "4828:1 " and
 * "17090:-0.0219128 ": an index of up to eight digits that is above the one before, a value of one
 * digit and up to eight decimals that is not zero, and one space. */
#ifndef DROVE_FORMATS_LIBSVM_FAST_PATH_H
#define DROVE_FORMATS_LIBSVM_FAST_PATH_H

#include <stddef.h>
#include <stdint.h>

/* The entries of one row so far. */
struct entry_list {
    uint32_t *ids;
    float *values;
    size_t count;
    int64_t last_id; /* -1 before the first */
};

/* Appends plain entries and returns where they end, which can also be a little short of `end`. */
const char *drove_read_plain_entries(struct entry_list *list, const char *at, const char *end);

#endif
