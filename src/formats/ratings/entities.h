/* The users and items of a ratings file, numbered in the order in which they first appear. An id
 * is any text. One that is a plain whole number is found without hashing. */
#ifndef DROVE_FORMATS_RATINGS_ENTITIES_H
#define DROVE_FORMATS_RATINGS_ENTITIES_H

#include "data/id_map.h"
#include "formats/table/parse/cell.h"

#define MAX_ID_BYTES 1024

/* Whole numbers of at most so many digits fit an id map. */
#define MAX_ID_DIGITS 9

enum side {
    SIDE_USER,
    SIDE_ITEM,
    SIDES,
};

/* Starts as {0}. Any number of threads may search it while none adds to it. */
struct entities {
    struct names own;
    const struct names *names;     /* `own`, or a model's; NULL while there are none */
    struct id_map numbered[SIDES]; /* from a numeric id to its entity plus 1 */
    uint32_t *counts;              /* [own.count] */
    size_t counts_capacity;
};

/* These two give UNSEEN_ENTITY for an id that is not there. */
uint32_t drove_entities_find(const struct entities *entities, enum side side, struct cell id);

static inline uint32_t entities_find_number(const struct entities *entities, enum side side,
                                            uint32_t id)
{
    return id_map_get(&entities->numbered[side], id) - 1;
}

/* Adds the name that an entity has in a schema. Returns as drove_names_add does. */
uint32_t drove_add_entity_name(struct names *names, enum side side, struct cell id,
                               drove_error *error);

/* The entity of that name, old or new; UNSEEN_ENTITY after a failure. */
uint32_t drove_entities_add(struct entities *entities, const char *name, drove_error *error);

/* Takes a model's entities, which must outlive these, and to which none can be added. */
bool drove_entities_borrow(struct entities *entities, const struct names *names,
                           drove_error *error);

/* Gives the data set its features, the most frequent first, and their frequencies. `counts` then
 * holds the feature of each entity. */
bool drove_entities_rank(struct entities *entities, struct dataset *dataset, drove_error *error);

/* Warns of a few words among ids that are numbers, such as NaN for a user who is not known. */
void drove_entities_warn_of_strays(const struct entities *entities, const char *path,
                                   const struct warnings *warnings);

/* Unless `rows` is 0. */
void drove_warn_of_unseen_pairs(size_t rows, const char *path, const struct warnings *warnings);

void drove_entities_free(struct entities *entities);

#endif
