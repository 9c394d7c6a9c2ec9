/* A map from feature ids to numbers, in which an absent id has the number 0. It first counts the
 * rows that hold each id, and then gives each id's column. Starts as {0}.
 *
 * Small ids index a table directly, and the rest are hashed, so memory follows the ids that occur
 * and not the largest of them. */
#ifndef DROVE_DATA_ID_MAP_H
#define DROVE_DATA_ID_MAP_H

#include "data/dataset.h"
#include "data/sort.h"

#define NO_COLUMN UINT32_MAX

/* The widest direct table, which takes 16 MB. */
#define MOST_DIRECT_IDS ((size_t)1 << 22)

struct id_map {
    uint32_t *direct; /* [direct_count] */
    size_t direct_count;
    struct keyed *slots; /* [slot_count], a power of two; the key 0 marks a free one */
    size_t slot_count;
    size_t slots_used;
    size_t direct_limit; /* ids from here on are hashed; 0 for the widest table */
};

uint32_t drove_id_map_get_hashed(const struct id_map *map, uint32_t id);

static inline uint32_t id_map_get(const struct id_map *map, uint32_t id)
{
    return id < map->direct_count ? map->direct[id] : drove_id_map_get_hashed(map, id);
}

bool drove_id_map_add(struct id_map *map, uint32_t id, uint32_t amount, drove_error *error);
void drove_id_map_free(struct id_map *map);

/* ---- As a tally ---- */

/* Starts a tally whose cost follows the number of entries that it will count, however large their
 * ids are. Nothing can be merged into such a tally. */
bool drove_id_map_start(struct id_map *tally, size_t entries, drove_error *error);

/* Adds 1 for each of the ids. */
bool drove_id_map_count(struct id_map *tally, const uint32_t *ids, size_t count,
                        drove_error *error);

bool drove_id_map_merge(struct id_map *tally, const struct id_map *part, drove_error *error);

/* Gives the data set its features, the most frequent first, and their frequencies. The tally
 * becomes a map of columns. */
bool drove_id_map_rank(struct id_map *tally, struct dataset *dataset, size_t workers,
                       drove_error *error);

/* ---- As a map of columns, which holds each column plus 1 ---- */

bool drove_id_map_of_schema(struct id_map *map, const struct schema *schema, drove_error *error);

/* NO_COLUMN for an absent id. */
static inline uint32_t id_map_column(const struct id_map *map, uint32_t id)
{
    return id_map_get(map, id) - 1;
}

/* Replaces each id by its column. */
void drove_id_map_translate(const struct id_map *map, uint32_t *ids, size_t count);

#endif
