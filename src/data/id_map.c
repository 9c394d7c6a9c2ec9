#include "data/id_map.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "machine/memory_limit.h"
#include "machine/team.h"

#include <string.h>

/* The narrowest direct table, which keeps the id 0 unhashed. */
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

    uint32_t *direct = drove_allocate(count, sizeof *direct, error);

    if (direct == NULL) {
        return false;
    }
    if (map->direct_count > 0) {
        memcpy(direct, map->direct, map->direct_count * sizeof *direct);
    }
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

struct ranking {
    struct id_map *tally;
    struct dataset *dataset;
    size_t features;
    struct keyed *list; /* [2 x features]: {~frequency, id}, and room to sort them */
    uint32_t *sort_counts;
    size_t *id_counts; /* [workers]: of each member's share of the direct ids */
};

static size_t count_direct_ids(const struct id_map *map, struct range ids)
{
    uint32_t count = 0;

#pragma omp simd reduction(+ : count)
    for (size_t id = ids.first; id < ids.first + ids.count; id++) {
        count += map->direct[id] != 0;
    }
    return count;
}

static void list_hashed_ids(const struct id_map *tally, struct keyed *list, struct keyed *spare)
{
    size_t count = 0;

    for (size_t i = 0; i < tally->slot_count; i++) {
        if (tally->slots[i].key != 0) {
            list[count++] = tally->slots[i];
        }
    }
    drove_sort_keyed(list, spare, count);
    for (size_t i = 0; i < count; i++) {
        list[i] = (struct keyed){~list[i].value, list[i].key};
    }
}

/* By ascending id, so that a stable sort leaves ties in that order. */
static void list_by_id(const struct member *member, const struct ranking *ranking)
{
    const struct id_map *tally = ranking->tally;
    const struct range ids = share_of(tally->direct_count, member->index, member->count);
    size_t next = 0;

    ranking->id_counts[member->index] = count_direct_ids(tally, ids);
    drove_team_wait(member);

    for (size_t other = 0; other < member->index; other++) {
        next += ranking->id_counts[other];
    }
    for (size_t id = ids.first; id < ids.first + ids.count; id++) {
        if (tally->direct[id] != 0) {
            ranking->list[next++] = (struct keyed){~tally->direct[id], (uint32_t)id};
        }
    }
    if (member->index + 1 == member->count) {
        list_hashed_ids(tally, ranking->list + next, ranking->list + ranking->features);
    }
    drove_team_wait(member);
}

static void rank_ids(const struct member *member, void *context)
{
    const struct ranking *ranking = context;
    struct id_map *tally = ranking->tally;
    const size_t features = ranking->features;
    const struct range columns = share_of(features, member->index, member->count);

    list_by_id(member, ranking);

    const struct keyed *list = drove_sort_keyed_together(
        member, ranking->list, ranking->list + features, features, ranking->sort_counts);

    for (size_t column = columns.first; column < columns.first + columns.count; column++) {
        const uint32_t id = list[column].value;
        uint32_t *number = is_direct(tally, id) ? &tally->direct[id] : &slot_for(tally, id)->value;

        ranking->dataset->schema.ids[column] = id;
        ranking->dataset->frequencies[column] = ~list[column].key;
        *number = (uint32_t)column + 1;
    }
}

/* Not cleared, and on small pages: the team would wait for whoever clears an array or a huge page.
 */
static void *take_for_team(size_t count, size_t size, drove_error *error)
{
    void *items = NULL;
    size_t capacity = 0;

    return drove_reserve(&items, &capacity, larger(count, 1), size, error) ? items : NULL;
}

bool drove_id_map_rank(struct id_map *tally, struct dataset *dataset, size_t workers,
                       drove_error *error)
{
    const size_t features =
        count_direct_ids(tally, (struct range){0, tally->direct_count}) + tally->slots_used;
    struct schema *schema = &dataset->schema;
    struct pool pool = {.error = error};

    if (!drove_memory_require(2.0 * sizeof(struct keyed) * (double)features,
                              "the table of feature ids", error)) {
        return false;
    }

    struct ranking ranking = {
        .tally = tally,
        .dataset = dataset,
        .features = features,
        .list = take_for_team(2 * features, sizeof(struct keyed), error),
        .sort_counts = drove_pool_take(&pool, workers * SORT_COUNTS_PER_WORKER, sizeof(uint32_t)),
        .id_counts = drove_pool_take(&pool, workers, sizeof(size_t)),
    };
    const struct team_job job = {.workers = workers, .work = rank_ids, .context = &ranking};

    schema->source = SOURCE_IDS;
    schema->features = features;
    schema->ids = take_for_team(features, sizeof *schema->ids, error);
    dataset->frequencies = take_for_team(features, sizeof *dataset->frequencies, error);

    const bool done = !pool.failed && ranking.list != NULL && schema->ids != NULL &&
                      dataset->frequencies != NULL && drove_team_run(&job, error);

    free(ranking.list);
    drove_pool_free(&pool);
    return done;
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
