/* Implicit feedback says only what users had. For contrast, items that they did not have are drawn
 * at random. */
#ifndef DROVE_DATA_FEEDBACK_NEGATIVES_H
#define DROVE_DATA_FEEDBACK_NEGATIVES_H

#include "data/feedback/interactions.h"

struct negatives {
    size_t item_count;
    uint32_t *items; /* the entities that are items */
    struct interactions had;
    size_t candidates; /* how many to draw for a row */
};

/* From the training rows, of which all ranks have `total_rows`. They live in the pool. NULL after a
 * failure. */
const struct negatives *drove_negatives_make(const struct view *view, size_t total_rows,
                                             struct pool *pool);

/* Any item is as likely, whoever had it. */
static inline const uint32_t *draw_item(const struct negatives *negatives, uint64_t key,
                                        size_t draw)
{
    return &negatives->items[random_below(key, draw, negatives->item_count)];
}

#endif
