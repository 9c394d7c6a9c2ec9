/* How often one worker has met each id. Every worker needs a table of all ids, so a count takes one
 * byte, and what that cannot hold is kept aside. Starts as {0}. */
#ifndef DROVE_FORMATS_LIBSVM_TALLY_H
#define DROVE_FORMATS_LIBSVM_TALLY_H

#include "base/sizes.h"
#include "data/id_map.h"

struct id_tally {
    uint8_t *low_bytes; /* [size], by id */
    size_t size;
    struct id_map rest; /* multiples of 256, and the whole counts of large ids */
};

bool drove_id_tally_count(struct id_tally *tally, const uint32_t *ids, size_t count,
                          drove_error *error);

/* Adds a tally to a total, in two steps. The first also makes room for the second, in which any
 * number of workers can each take some of the total's direct ids. */
bool drove_id_tally_add_rest(struct id_map *total, const struct id_tally *tally,
                             drove_error *error);
void drove_id_tally_add_low_bytes(const struct id_map *total, const struct id_tally *tally,
                                  struct range ids);

void drove_id_tally_free(struct id_tally *tally);

#endif
