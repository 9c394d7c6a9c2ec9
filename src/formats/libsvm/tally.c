#include "formats/libsvm/tally.h"

#include "base/memory.h"

#include <string.h>

#define LEAST_SIZE ((size_t)64)

static bool cover(struct id_tally *tally, uint32_t id, drove_error *error)
{
    const size_t old_size = tally->size;
    size_t size = LEAST_SIZE;
    size_t exactly = 0;

    while (size <= id) {
        size *= 2;
    }
    if (!drove_reserve(&tally->low_bytes, &exactly, size, 1, error)) {
        return false;
    }
    memset(tally->low_bytes + old_size, 0, size - old_size);
    tally->size = size;
    tally->rest.direct_limit = LEAST_SIZE;
    return true;
}

/* For an id that is past the table, or whose byte is full. */
static bool count_rare_case(struct id_tally *tally, uint32_t id, drove_error *error)
{
    if (id >= MOST_DIRECT_IDS) {
        return drove_id_map_add(&tally->rest, id, 1, error);
    }
    if (id >= tally->size && !cover(tally, id, error)) {
        return false;
    }
    return ++tally->low_bytes[id] != 0 || drove_id_map_add(&tally->rest, id, UINT8_MAX + 1, error);
}

bool drove_id_tally_count(struct id_tally *tally, const uint32_t *ids, size_t count,
                          drove_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = ids[i];

        if (id < tally->size && tally->low_bytes[id] < UINT8_MAX) {
            tally->low_bytes[id]++;
        } else if (!count_rare_case(tally, id, error)) {
            return false;
        }
    }
    return true;
}

bool drove_id_tally_add_rest(struct id_map *total, const struct id_tally *tally, drove_error *error)
{
    return (tally->size == 0 || drove_id_map_add(total, (uint32_t)tally->size - 1, 0, error)) &&
           drove_id_map_merge(total, &tally->rest, error);
}

void drove_id_tally_add_low_bytes(const struct id_map *total, const struct id_tally *tally,
                                  struct range ids)
{
    const size_t end = smaller(ids.first + ids.count, tally->size);
    const uint8_t *low_bytes = tally->low_bytes;
    uint32_t *counts = total->direct;

#pragma omp simd
    for (size_t id = ids.first; id < end; id++) {
        counts[id] += low_bytes[id];
    }
}

void drove_id_tally_free(struct id_tally *tally)
{
    free(tally->low_bytes);
    drove_id_map_free(&tally->rest);
    *tally = (struct id_tally){0};
}
