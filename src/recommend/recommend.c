#include "recommend/recommend.h"

#include "base/memory.h"
#include "recommend/rounds.h"

#include <string.h>

struct delivery {
    const struct recommender *recommender;
    const struct recommendation_sink *sink;
    struct list_maker maker;
};

static bool deliver(void *context, const char *subject, struct top_list *list, drove_error *error)
{
    const struct delivery *delivery = context;
    const struct names *entities = &delivery->recommender->predictor->schema.entities;
    bool taken = true;

    if (list->subject == UNSEEN_ENTITY) {
        drove_warn(delivery->recommender->warnings,
                   "the model never saw the user \"%s\", who gets the most popular items",
                   subject + 1);
    }
    for (size_t i = 0; taken && i < list->count; i++) {
        const struct choice choice = list->choices[i];
        const char *item = name_at(entities, delivery->maker.catalogue.entities[choice.item]);

        taken = delivery->sink->take(delivery->sink->context, subject + 1, item + 1, choice.score,
                                     error);
    }
    return taken;
}

/* Adds an id as a schema spells it. */
static bool add_entity(struct names *entities, char prefix, const char *id, drove_error *error)
{
    const size_t length = strlen(id);
    char *name = drove_allocate(length + 2, 1, error);

    if (name == NULL) {
        return false;
    }
    name[0] = prefix;
    memcpy(name + 1, id, length + 1);

    const bool added = drove_names_add(entities, name, length + 1, error) != NO_NAME;

    free(name);
    return added;
}

bool drove_recommend(const struct recommender *recommender, const char *user,
                     const struct recommendation_sink *sink, drove_error *error)
{
    struct delivery delivery = {.recommender = recommender, .sink = sink};
    struct names one = {0};
    const struct names *users = user != NULL ? &one : &recommender->predictor->schema.entities;
    const bool done = drove_list_maker_open(&delivery.maker, recommender, LIKED_BY_USER, error) &&
                      (user == NULL || add_entity(&one, USER_PREFIX, user, error)) &&
                      drove_make_lists(&delivery.maker, users, deliver, &delivery, error);

    drove_names_free(&one);
    drove_list_maker_close(&delivery.maker);
    return done;
}

static bool deliver_similar(struct delivery *delivery, const char *item, drove_error *error)
{
    const struct list_maker *maker = &delivery->maker;
    const struct names *entities = &delivery->recommender->predictor->schema.entities;
    const uint32_t entity = drove_names_find(entities, item, strlen(item));

    if (entity == NO_NAME) {
        return FAIL(error, DROVE_BAD_INPUT, "the model never saw the item \"%s\"", item + 1);
    }

    struct top_list list = {
        .subject = entity,
        .excluded = {1, &maker->catalogue.items[entity]},
        .choices = drove_allocate(maker->search.top, sizeof *list.choices, error),
    };
    const bool done = list.choices != NULL && drove_find_top(&maker->search, &list, 1, error) &&
                      deliver(delivery, item, &list, error);

    free(list.choices);
    return done;
}

bool drove_recommend_similar(const struct recommender *recommender, const char *item,
                             const struct recommendation_sink *sink, drove_error *error)
{
    struct delivery delivery = {.recommender = recommender, .sink = sink};
    struct names one = {0};
    const bool done = drove_list_maker_open(&delivery.maker, recommender, LIKE_ITEM, error) &&
                      add_entity(&one, ITEM_PREFIX, item, error) &&
                      deliver_similar(&delivery, name_at(&one, 0), error);

    drove_names_free(&one);
    drove_list_maker_close(&delivery.maker);
    return done;
}
