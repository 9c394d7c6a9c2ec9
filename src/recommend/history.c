#include "recommend/history.h"

#include "base/memory.h"

#include <string.h>

static uint32_t *number_items(const struct names *entities, const struct catalogue *catalogue,
                              drove_error *error)
{
    uint32_t *numbers = drove_allocate(entities->count, sizeof *numbers, error);

    for (size_t i = 0; numbers != NULL && i < entities->count; i++) {
        const char *name = name_at(entities, i);
        const uint32_t known =
            drove_names_find(&catalogue->predictor->schema.entities, name, strlen(name));

        numbers[i] = known != NO_NAME ? catalogue->items[known] : (uint32_t)(catalogue->count + i);
    }
    return numbers;
}

bool drove_history_make(struct history *history, const struct dataset *data,
                        const struct catalogue *catalogue, drove_error *error)
{
    *history = (struct history){.pool.error = error};
    if (data == NULL) {
        return true;
    }
    if (data->schema.source != SOURCE_RATINGS) {
        return FAIL(error, DROVE_BAD_INPUT, "the data must be users and items, but it is %s",
                    drove_source_name(data->schema.source));
    }
    history->entities = &data->schema.entities;

    const struct view view = drove_view_of(data, NO_SCALING);
    uint32_t *numbers = number_items(history->entities, catalogue, error);
    const bool made = numbers != NULL && drove_interactions_make(&history->interactions, &view,
                                                                 numbers, &history->pool);

    free(numbers);
    return made;
}

void drove_history_free(struct history *history)
{
    drove_pool_free(&history->pool);
}

struct item_set drove_history_of(const struct history *history, const char *user)
{
    const uint32_t entity = history->entities != NULL
                                ? drove_names_find(history->entities, user, strlen(user))
                                : NO_NAME;

    return entity != NO_NAME ? items_of_user(&history->interactions, entity) : (struct item_set){0};
}
