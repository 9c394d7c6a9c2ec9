#include "data/id_map.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "machine/memory_limit.h"

#include <string.h>

/* The widest direct table, which takes 16 MB, and the narrowest, which keeps the id 0 unhashed. */
#define MOST_DIRECT_IDS ((size_t)1 << 22)
#define LEAST_DIRECT_IDS ((size_t)64)

/* Clearing and scanning this many direct slots costs about as much as hashing one id. */
#define DIRECT_IDS_PER_ENTRY 4

/* A tally of so few entries gets all of its hashed slots at the start. */
#define FEW_ENTRIES 4096

static bool is_direct(const struct id_map *map, uint32_t id)
{
    return id < (map->direct_limit != 0 ? map->direct_limit : MOST_DIRECT_IDS);
}

/* The slot that holds the id, or the free one where it belongs. */
static struct keyed *slot_for(const struct id_map *map, uint32_t id)
{
    const size_t mask = map->slot_count - 1;
    size_t at = mix_bits(id) & mask;

    while (map->slots[at].key != id && map->slots[at].key != 0) {
        at = (at + 1) & mask;
    }
    return &map->slots[at];
}

uint32_t drove_id_map_get_hashed(const struct id_map *map, uint32_t id)
{
    return map->slot_count == 0 ? 0 : slot_for(map, id)->value;
}

static bool grow_direct(struct id_map *map, uint32_t id, drove_error *error)
{
    size_t count = LEAST_DIRECT_IDS;

    while (count <= id) {
        count *= 2;
    }

    uint32_t *direct = drove_allocate_aligned(count, sizeof *direct, error);

    if (direct == NULL) {
        return false;
    }
    if (map->direct_count > 0) {
        memcpy(direct, map->direct, map->direct_count * sizeof *direct);
    }
    memset(direct + map->direct_count, 0, (count - map->direct_count) * sizeof *direct);
    free(map->direct);
    map->direct = direct;
    map->direct_count = count;
    return true;
}

static bool grow_slots(struct id_map *map, size_t count, drove_error *error)
{
    const size_t old_count = map->slot_count;
    struct keyed *old_slots = map->slots;

    if (!drove_memory_require((double)count * sizeof *old_slots, "the table of feature ids",
                              error)) {
        return false;
    }

    struct keyed *slots = drove_allocate(count, sizeof *slots, error);

    if (slots == NULL) {
        return false;
    }
    map->slots = slots;
    map->slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        if (old_slots[i].key != 0) {
            *slot_for(map, old_slots[i].key) = old_slots[i];
        }
    }
    free(old_slots);
    return true;
}

static bool reserve_slots(struct id_map *map, size_t ids, drove_error *error)
{
    size_t count = larger(map->slot_count, 64);

    if (2 * ids <= map->slot_count) {
        return true;
    }
    while (2 * ids > count) {
        count *= 2;
    }
    return grow_slots(map, count, error);
}

bool drove_id_map_add(struct id_map *map, uint32_t id, uint32_t amount, drove_error *error)
{
    if (is_direct(map, id)) {
        if (id >= map->direct_count && !grow_direct(map, id, error)) {
            return false;
        }
        map->direct[id] += amount;
        return true;
    }
    if (!reserve_slots(map, map->slots_used + 1, error)) {
        return false;
    }

    struct keyed *slot = slot_for(map, id);

    map->slots_used += slot->key == 0;
    slot->key = id;
    slot->value += amount;
    return true;
}

void drove_id_map_free(struct id_map *map)
{
    free(map->direct);
    free(map->slots);
    *map = (struct id_map){0};
}

bool drove_id_map_start(struct id_map *tally, size_t entries, drove_error *error)
{
    /* A power of two, as the direct table's size is. */
    size_t limit = LEAST_DIRECT_IDS;

    while (limit < MOST_DIRECT_IDS && 2 * limit <= DIRECT_IDS_PER_ENTRY * entries) {
        limit *= 2;
    }
    *tally = (struct id_map){.direct_limit = limit};
    return entries > FEW_ENTRIES || reserve_slots(tally, entries, error);
}

bool drove_id_map_count(struct id_map *tally, const uint32_t *ids, size_t count, drove_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] < tally->direct_count) {
            tally->direct[ids[i]]++;
        } else if (!drove_id_map_add(tally, ids[i], 1, error)) {
            return false;
        }
    }
    return true;
}

bool drove_id_map_merge(struct id_map *tally, const struct id_map *part, drove_error *error)
{
    if (part->direct_count > tally->direct_count &&
        !grow_direct(tally, (uint32_t)part->direct_count - 1, error)) {
        return false;
    }
    for (size_t id = 0; id < part->direct_count; id++) {
        tally->direct[id] += part->direct[id];
    }

    /* Ids arrive in the order of their hashes, and would pile up in a table that grew meanwhile. */
    if (!reserve_slots(tally, tally->slots_used + part->slots_used, error)) {
        return false;
    }
    for (size_t i = 0; i < part->slot_count; i++) {
        const struct keyed slot = part->slots[i];

        if (slot.key != 0 && !drove_id_map_add(tally, slot.key, slot.value, error)) {
            return false;
        }
    }
    return true;
}

static size_t count_ids(const struct id_map *map)
{
    size_t count = map->slots_used;

    for (size_t id = 0; id < map->direct_count; id++) {
        count += map->direct[id] != 0;
    }
    return count;
}

/* Lists {~frequency, id} by ascending id, so that a stable sort leaves ties in that order. */
static void list_by_id(const struct id_map *tally, struct keyed *list, struct keyed *spare)
{
    size_t count = 0;

    for (size_t id = 0; id < tally->direct_count; id++) {
        if (tally->direct[id] != 0) {
            list[count++] = (struct keyed){~tally->direct[id], (uint32_t)id};
        }
    }

    struct keyed *hashed = list + count;

    for (size_t i = 0; i < tally->slot_count; i++) {
        if (tally->slots[i].key != 0) {
            list[count++] = tally->slots[i];
        }
    }
    drove_sort_keyed(hashed, spare, tally->slots_used);
    for (size_t i = 0; i < tally->slots_used; i++) {
        hashed[i] = (struct keyed){~hashed[i].value, hashed[i].key};
    }
}

/* {~frequency, id} for each id, in the order of the columns. */
static struct keyed *list_by_frequency(const struct id_map *tally, size_t count, drove_error *error)
{
    struct keyed *list = drove_allocate_aligned(count, sizeof *list, error);
    struct keyed *spare = drove_allocate_aligned(count, sizeof *spare, error);

    if (list != NULL && spare != NULL) {
        list_by_id(tally, list, spare);
        drove_sort_keyed(list, spare, count);
    } else {
        free(list);
        list = NULL;
    }
    free(spare);
    return list;
}

bool drove_id_map_rank(struct id_map *tally, struct dataset *dataset, drove_error *error)
{
    const size_t features = count_ids(tally);
    struct schema *schema = &dataset->schema;

    if (!drove_memory_require(2.0 * sizeof(struct keyed) * (double)features,
                              "the table of feature ids", error)) {
        return false;
    }

    struct keyed *list = list_by_frequency(tally, features, error);

    schema->source = SOURCE_IDS;
    schema->features = features;
    schema->ids = drove_allocate_aligned(features, sizeof *schema->ids, error);
    dataset->frequencies = drove_allocate_aligned(features, sizeof *dataset->frequencies, error);

    const bool allocated = list != NULL && schema->ids != NULL && dataset->frequencies != NULL;

    for (size_t column = 0; allocated && column < features; column++) {
        const uint32_t id = list[column].value;
        uint32_t *number = is_direct(tally, id) ? &tally->direct[id] : &slot_for(tally, id)->value;

        schema->ids[column] = id;
        dataset->frequencies[column] = ~list[column].key;
        *number = (uint32_t)column + 1;
    }
    free(list);
    return allocated;
}

bool drove_id_map_of_schema(struct id_map *map, const struct schema *schema, drove_error *error)
{
    *map = (struct id_map){0};
    for (size_t column = 0; column < schema->features; column++) {
        const uint32_t id = schema->ids[column];

        /* Were an id listed twice, the sum of its columns could lie past the last one. */
        if (id_map_get(map, id) == 0 && !drove_id_map_add(map, id, (uint32_t)column + 1, error)) {
            drove_id_map_free(map);
            return false;
        }
    }
    return true;
}

void drove_id_map_translate(const struct id_map *map, uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ids[i] = id_map_column(map, ids[i]);
    }
}
