/* Which items each user has, from rows of pairs. */
#ifndef DROVE_DATA_FEEDBACK_INTERACTIONS_H
#define DROVE_DATA_FEEDBACK_INTERACTIONS_H

#include "base/memory.h"
#include "data/view.h"

/* Distinct, in ascending order. */
struct item_set {
    size_t count;
    const uint32_t *items;
};

struct interactions {
    uint32_t *starts; /* [features + 1] into items; an entity that is an item has none */
    uint32_t *items;
};

/* `numbers` is NULL, or [features]: what to call each item in place of its entity. Rows with an
 * unseen user or item, or with no weight, are passed over. The interactions live in the pool. */
bool drove_interactions_make(struct interactions *interactions, const struct view *view,
                             const uint32_t *numbers, struct pool *pool);

static inline struct item_set items_of_user(const struct interactions *interactions, size_t user)
{
    const size_t first = interactions->starts[user];

    return (struct item_set){interactions->starts[user + 1] - first, interactions->items + first};
}

static inline bool has_item(struct item_set set, uint32_t item)
{
    while (set.count > 1) {
        const size_t half = set.count / 2;

        set.items += set.items[half] <= item ? half : 0;
        set.count -= half;
    }
    return set.count > 0 && *set.items == item;
}

#endif
