#include "recommend/rounds.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

#include <string.h>

/* A round's lists hold about so many choices, unless that would leave workers idle. */
#define CHOICES_IN_ROUND ((size_t)1 << 20)

struct round {
    size_t capacity;
    size_t count;
    const char **users;
    struct top_list *lists;
    struct choice *choices;
};

bool drove_list_maker_open(struct list_maker *maker, const struct recommender *recommender,
                           enum likeness likeness, drove_error *error)
{
    *maker = (struct list_maker){0};
    if (!drove_catalogue_make(&maker->catalogue, recommender->predictor, likeness, error)) {
        return false;
    }
    maker->search = (struct top_search){
        .catalogue = &maker->catalogue,
        .top = smaller(recommender->top, larger(maker->catalogue.count, 1)),
        .kernels = recommender->kernels,
        .workers = recommender->workers,
    };
    return likeness == LIKE_ITEM ||
           drove_history_make(&maker->seen, recommender->seen, &maker->catalogue, error);
}

void drove_list_maker_close(struct list_maker *maker)
{
    drove_history_free(&maker->seen);
    drove_catalogue_free(&maker->catalogue);
}

/* Takes users from `*next` on. */
static void fill_round(struct round *round, const struct list_maker *maker,
                       const struct names *entities, size_t *next)
{
    const struct names *known = &maker->catalogue.predictor->schema.entities;

    for (round->count = 0; round->count < round->capacity && *next < entities->count; ++*next) {
        const char *name = name_at(entities, *next);

        if (name[0] != USER_PREFIX) {
            continue;
        }

        const uint32_t entity = drove_names_find(known, name, strlen(name));

        round->users[round->count] = name;
        round->lists[round->count] = (struct top_list){
            .subject = entity != NO_NAME ? entity : UNSEEN_ENTITY,
            .excluded = drove_history_of(&maker->seen, name),
            .choices = round->choices + round->count * maker->search.top,
        };
        round->count++;
    }
}

bool drove_make_lists(const struct list_maker *maker, const struct names *entities,
                      list_taker *take, void *context, drove_error *error)
{
    const size_t top = maker->search.top;
    const size_t wanted = larger(CHOICES_IN_ROUND / top, SUBJECTS_IN_TASK * maker->search.workers);
    struct round round = {.capacity = smaller(wanted, entities->count)};
    struct pool pool = {.error = error};

    if (!drove_memory_require((double)round.capacity * (double)top * sizeof(struct choice),
                              "the lists", error)) {
        return false;
    }
    round.users = drove_pool_take(&pool, round.capacity, sizeof *round.users);
    round.lists = drove_pool_take(&pool, round.capacity, sizeof *round.lists);
    round.choices = drove_pool_take(&pool, round.capacity * top, sizeof *round.choices);

    bool done = !pool.failed;

    for (size_t next = 0; done && next < entities->count;) {
        fill_round(&round, maker, entities, &next);
        done = drove_find_top(&maker->search, round.lists, round.count, error);
        for (size_t i = 0; done && i < round.count; i++) {
            done = take(context, round.users[i], &round.lists[i], error);
        }
    }
    drove_pool_free(&pool);
    return done;
}
