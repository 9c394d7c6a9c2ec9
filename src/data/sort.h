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

#endif
