#include "formats/ratings/entities.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

/* What an entity takes here and in the schema, with a short id. */
#define BYTES_PER_ENTITY 100.0

#define STRAY_ONE_IN 20

/* "007" is text, so that it stays apart from "7" and keeps its zeros. */
static bool is_numeric(struct cell id, uint32_t *number)
{
    const char *end = id.text + id.length;
    uint64_t value = 0;

    if (id.length == 0 || id.length > MAX_ID_DIGITS || (id.text[0] == '0' && id.length > 1) ||
        append_digits(id.text, end, &value) != end) {
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

static size_t write_name(char name[MAX_ID_BYTES + 1], enum side side, struct cell id)
{
    name[0] = side == SIDE_USER ? USER_PREFIX : ITEM_PREFIX;
    memcpy(name + 1, id.text, id.length);
    return id.length + 1;
}

uint32_t drove_add_entity_name(struct names *names, enum side side, struct cell id,
                               drove_error *error)
{
    char name[MAX_ID_BYTES + 1];

    return drove_names_add(names, name, write_name(name, side, id), error);
}

uint32_t drove_entities_find(const struct entities *entities, enum side side, struct cell id)
{
    char name[MAX_ID_BYTES + 1];
    uint32_t number = 0;

    if (is_numeric(id, &number)) {
        return entities_find_number(entities, side, number);
    }
    if (entities->names == NULL) {
        return UNSEEN_ENTITY;
    }
    return drove_names_find(entities->names, name, write_name(name, side, id));
}

static bool index_entity(struct entities *entities, uint32_t entity, drove_error *error)
{
    const char *name = name_at(entities->names, entity);
    const enum side side = name[0] == USER_PREFIX ? SIDE_USER : SIDE_ITEM;
    uint32_t number = 0;

    return name[0] == '\0' || !is_numeric(cell_of(name + 1), &number) ||
           entities_find_number(entities, side, number) != UNSEEN_ENTITY ||
           drove_id_map_add(&entities->numbered[side], number, entity + 1, error);
}

static bool make_room(struct entities *entities, drove_error *error)
{
    const size_t count = entities->own.count;

    if (count < entities->counts_capacity) {
        return true;
    }
    if (count >= MAX_WIDTH) {
        return FAIL(error, DROVE_BAD_INPUT, "more than %zu users and items, which is the limit",
                    MAX_WIDTH);
    }
    return drove_memory_require(BYTES_PER_ENTITY * (double)count, "the users and items", error) &&
           drove_reserve(&entities->counts, &entities->counts_capacity, count + 1,
                         sizeof *entities->counts, error);
}

uint32_t drove_entities_add(struct entities *entities, const char *name, drove_error *error)
{
    const enum side side = name[0] == USER_PREFIX ? SIDE_USER : SIDE_ITEM;
    uint32_t entity = drove_entities_find(entities, side, cell_of(name + 1));

    if (entity != UNSEEN_ENTITY || !make_room(entities, error)) {
        return entity;
    }
    entities->names = &entities->own;
    entity = drove_names_add(&entities->own, name, strlen(name), error);
    if (entity == NO_NAME || !index_entity(entities, entity, error)) {
        return UNSEEN_ENTITY;
    }
    entities->counts[entity] = 0;
    return entity;
}

bool drove_entities_borrow(struct entities *entities, const struct names *names, drove_error *error)
{
    entities->names = names;
    for (size_t entity = 0; entity < names->count; entity++) {
        if (!index_entity(entities, (uint32_t)entity, error)) {
            return false;
        }
    }
    return true;
}

bool drove_entities_rank(struct entities *entities, struct dataset *dataset, drove_error *error)
{
    const size_t count = entities->own.count;
    struct keyed *order = drove_allocate(2 * count, sizeof *order, error);

    dataset->schema.features = count;
    dataset->frequencies = drove_allocate(count, sizeof *dataset->frequencies, error);

    bool done = order != NULL && dataset->frequencies != NULL;

    for (size_t entity = 0; done && entity < count; entity++) {
        order[entity] = (struct keyed){~entities->counts[entity], (uint32_t)entity};
    }
    if (done) {
        drove_sort_keyed(order, order + count, count);
    }
    for (size_t feature = 0; done && feature < count; feature++) {
        const char *name = name_at(&entities->own, order[feature].value);

        dataset->frequencies[feature] = ~order[feature].key;
        entities->counts[order[feature].value] = (uint32_t)feature;
        done = drove_names_add(&dataset->schema.entities, name, strlen(name), error) != NO_NAME;
    }
    free(order);
    return done;
}

void drove_entities_warn_of_strays(const struct entities *entities, const char *path,
                                   const struct warnings *warnings)
{
    struct {
        size_t ids;
        size_t words;
        const char *first_word;
    } sides[SIDES] = {0};

    for (size_t entity = 0; entity < entities->own.count; entity++) {
        const char *name = name_at(&entities->own, entity);
        const enum side side = name[0] == USER_PREFIX ? SIDE_USER : SIDE_ITEM;

        sides[side].ids++;
        if (name[1 + strspn(name + 1, "0123456789")] != '\0' && sides[side].words++ == 0) {
            sides[side].first_word = name + 1;
        }
    }
    for (enum side side = 0; side < SIDES; side++) {
        if (sides[side].words > 0 && sides[side].words * STRAY_ONE_IN <= sides[side].ids) {
            drove_warn(warnings, "%s: \"%.*s\" is read as one more %s, though most ids are numbers",
                       path, SHOW(cell_of(sides[side].first_word)),
                       side == SIDE_USER ? "user" : "item");
        }
    }
}

void drove_warn_of_unseen_pairs(size_t rows, const char *path, const struct warnings *warnings)
{
    if (rows > 0) {
        drove_warn(warnings,
                   "%s: %zu row%s a user or an item that the model never saw; the mean and the "
                   "known bias stand in",
                   path, rows, rows == 1 ? " has" : "s have");
    }
}

void drove_entities_free(struct entities *entities)
{
    drove_names_free(&entities->own);
    drove_id_map_free(&entities->numbered[SIDE_USER]);
    drove_id_map_free(&entities->numbered[SIDE_ITEM]);
    free(entities->counts);
}
