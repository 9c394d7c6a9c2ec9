#include "train/update/entities.h"

#include "base/memory.h"

#include <string.h>

struct entity {
    const char *name;
    double uses;
    size_t arrival; /* the model's entities first, in their order */
};

static int by_uses(const void *a, const void *b)
{
    const struct entity *left = a;
    const struct entity *right = b;

    if (left->uses != right->uses) {
        return left->uses > right->uses ? -1 : 1;
    }
    return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

/* Returns how many there are. */
static size_t list_entities(struct entity *entities, const struct predictor *old,
                            const struct dataset *data)
{
    const struct names *known = &old->schema.entities;
    size_t count = known->count;

    for (size_t j = 0; j < known->count; j++) {
        const double uses = old->evidence.uses != NULL ? old->evidence.uses[j] : 0;

        entities[j] = (struct entity){name_at(known, j), uses, j};
    }
    for (size_t j = 0; j < data->schema.entities.count; j++) {
        const char *name = name_at(&data->schema.entities, j);
        size_t place = drove_names_find(known, name, strlen(name));

        if (place == NO_NAME) {
            place = count++;
            entities[place] = (struct entity){name, 0, place};
        }
        entities[place].uses += data->frequencies != NULL ? data->frequencies[j] : 0;
    }
    return count;
}

bool drove_merge_entities(struct schema *schema, uint32_t *places, const struct predictor *old,
                          const struct dataset *data, drove_error *error)
{
    const size_t old_count = old->schema.features;
    struct entity *entities =
        drove_allocate(old_count + data->schema.features, sizeof *entities, error);

    if (entities == NULL) {
        return false;
    }

    const size_t count = list_entities(entities, old, data);
    bool done = true;

    if (old->evidence.uses != NULL) {
        qsort(entities, count, sizeof *entities, by_uses);
    }
    drove_names_free(&schema->entities);
    for (size_t j = 0; done && j < count; j++) {
        const char *name = entities[j].name;

        done = drove_names_add(&schema->entities, name, strlen(name), error) != NO_NAME;
        if (entities[j].arrival < old_count) {
            places[entities[j].arrival] = (uint32_t)j;
        }
    }
    schema->features = schema->entities.count;
    free(entities);
    return done;
}
