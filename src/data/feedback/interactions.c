#include "data/feedback/interactions.h"

#include "data/sort.h"
#include "machine/memory_limit.h"

/* As {user, item}, by user and then by item. `pairs` has room for twice the view's rows. */
static size_t list_in_order(struct keyed *pairs, const struct view *view, const uint32_t *numbers)
{
    size_t count = 0;

    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const uint32_t *pair = drove_view_pair(view, row);

        if (pair[0] != UNSEEN_ENTITY && pair[1] != UNSEEN_ENTITY && view_weight(view, row) > 0) {
            pairs[count++] = (struct keyed){numbers != NULL ? numbers[pair[1]] : pair[1], pair[0]};
        }
    }
    drove_sort_keyed(pairs, pairs + count, count);
    for (size_t i = 0; i < count; i++) {
        pairs[i] = (struct keyed){pairs[i].value, pairs[i].key};
    }
    drove_sort_keyed(pairs, pairs + count, count);
    return count;
}

static void group_by_user(struct interactions *interactions, size_t entities,
                          const struct keyed *pairs, size_t count)
{
    uint32_t kept = 0;

    for (size_t user = 0, at = 0; user < entities; user++) {
        for (const size_t first = at; at < count && pairs[at].key == user; at++) {
            if (at == first || pairs[at].value != pairs[at - 1].value) {
                interactions->items[kept++] = pairs[at].value;
            }
        }
        interactions->starts[user + 1] = kept;
    }
}

bool drove_interactions_make(struct interactions *interactions, const struct view *view,
                             const uint32_t *numbers, struct pool *pool)
{
    const size_t entities = view->data->schema.features;
    const double row_bytes = 2 * sizeof(struct keyed) + sizeof *interactions->items;

    if (!drove_memory_require(row_bytes * (double)view->count, "the users' items", pool->error)) {
        return false;
    }
    interactions->starts = drove_pool_take_zeroed(pool, entities + 1, sizeof *interactions->starts);
    interactions->items = drove_pool_take(pool, view->count, sizeof *interactions->items);

    struct keyed *pairs =
        pool->failed ? NULL : drove_allocate_aligned(2 * view->count, sizeof *pairs, pool->error);

    if (pairs == NULL) {
        return false;
    }
    group_by_user(interactions, entities, pairs, list_in_order(pairs, view, numbers));
    free(pairs);
    return drove_view_intact(view, pool->error);
}
