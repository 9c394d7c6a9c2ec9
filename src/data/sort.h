/* Sorting by a 32-bit key in linear time. */
#ifndef DROVE_DATA_SORT_H
#define DROVE_DATA_SORT_H

#include <stddef.h>
#include <stdint.h>

struct keyed {
    uint32_t key;
    uint32_t value;
};

/* Ascending and stable. `spare` is scratch room for `count` more items. */
void drove_sort_keyed(struct keyed *items, struct keyed *spare, size_t count);

struct member;

#define SORT_COUNTS_PER_WORKER 256

/* The same by a whole team, whose members call it together once `items` is complete. Returns
 * whichever of the two arrays holds the result. `counts` is room that they share. */
const struct keyed *drove_sort_keyed_together(const struct member *member, struct keyed *items,
                                              struct keyed *spare, size_t count, uint32_t *counts);

#endif
