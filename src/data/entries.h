/* The entries of sparse rows as a user gives them, brought into one form: ascending ids, each
 * once, and no zeros. Sums over a row then do not depend on how it was written. */
#ifndef DROVE_DATA_ENTRIES_H
#define DROVE_DATA_ENTRIES_H

#include "base/error.h"
#include "data/sort.h"

#include <float.h>
#include <math.h>

/* Workers flush subnormal numbers, so those are zeros too. */
static inline bool is_stored(float value)
{
    return fabsf(value) >= FLT_MIN;
}

/* Scratch room, kept from row to row. Starts as {0}; free `items` after the last row. */
struct sorting_room {
    struct keyed *items;
    size_t capacity;
};

bool drove_entries_sort(uint32_t *ids, float *values, size_t count, struct sorting_room *room,
                        drove_error *error);

/* Sorts one row and drops its zeros. An id that occurs twice is DROVE_BAD_INPUT, with a message
 * that leaves it to the caller to say where. */
bool drove_entries_tidy(uint32_t *ids, float *values, size_t *count, struct sorting_room *room,
                        drove_error *error);

#endif
