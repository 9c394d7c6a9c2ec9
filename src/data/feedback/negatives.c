#include "data/feedback/negatives.h"

#include <math.h>

#define MOST_CANDIDATES 16

/* The hardest of n candidates is among the top 1 / n of the items. That should stay well outside
 * the share that a user has, among which lie the items that the user would like next. */
static size_t count_candidates(size_t items, size_t users, size_t rows)
{
    const double share_had = (double)rows / (double)larger(users, 1) / (double)items;

    return clamp((size_t)(1 / sqrt(share_had)), 1, MOST_CANDIDATES);
}

const struct negatives *drove_negatives_make(const struct view *view, size_t total_rows,
                                             struct pool *pool)
{
    const struct names *entities = &view->data->schema.entities;
    struct negatives *negatives = drove_pool_take_zeroed(pool, 1, sizeof *negatives);
    uint32_t *items = drove_pool_take(pool, entities->count, sizeof *items);

    if (pool->failed || !drove_interactions_make(&negatives->had, view, NULL, pool)) {
        return NULL;
    }
    negatives->items = items;
    for (uint32_t entity = 0; entity < entities->count; entity++) {
        if (name_at(entities, entity)[0] == ITEM_PREFIX) {
            items[negatives->item_count++] = entity;
        }
    }
    if (negatives->item_count < 2) {
        drove_fail(pool->error, DROVE_BAD_INPUT, "a ranking needs at least two items");
        return NULL;
    }
    negatives->candidates = count_candidates(negatives->item_count,
                                             entities->count - negatives->item_count, total_rows);
    return negatives;
}
