#include "data/entries.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

static bool is_sorted(const uint32_t *ids, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (ids[i - 1] > ids[i]) {
            return false;
        }
    }
    return true;
}

bool drove_entries_sort(uint32_t *ids, float *values, size_t count, struct sorting_room *room,
                        drove_error *error)
{
    if (is_sorted(ids, count)) {
        return true;
    }
    if (!drove_reserve(&room->items, &room->capacity, 2 * count, sizeof *room->items, error)) {
        return false;
    }

    for (size_t i = 0; i < count; i++) {
        room->items[i].key = ids[i];
        memcpy(&room->items[i].value, &values[i], sizeof *values);
    }
    drove_sort_keyed(room->items, room->items + count, count);
    for (size_t i = 0; i < count; i++) {
        ids[i] = room->items[i].key;
        memcpy(&values[i], &room->items[i].value, sizeof *values);
    }
    return true;
}

bool drove_entries_tidy(uint32_t *ids, float *values, size_t *count, struct sorting_room *room,
                        drove_error *error)
{
    size_t kept = 0;

    if (!drove_entries_sort(ids, values, *count, room, error)) {
        return false;
    }
    for (size_t i = 0; i < *count; i++) {
        if (i + 1 < *count && ids[i] == ids[i + 1]) {
            return FAIL(error, DROVE_BAD_INPUT, "the index %" PRIu32 " occurs twice in one row",
                        ids[i]);
        }
        ids[kept] = ids[i];
        values[kept] = values[i];
        kept += is_stored(values[i]);
    }
    *count = kept;
    return true;
}
