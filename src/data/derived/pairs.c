#include "data/derived/pairs.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <string.h>

/* The slot that holds the pair, or the empty one where it belongs. */
static uint32_t *slot_for(const struct pairs *pairs, struct pair pair)
{
    const size_t mask = pairs->slot_count - 1;

    for (size_t at = hash_pair(pair) & mask;; at = (at + 1) & mask) {
        const uint32_t number = pairs->slots[at];

        if (number == NO_PAIR || memcmp(&pairs->items[number], &pair, sizeof pair) == 0) {
            return &pairs->slots[at];
        }
    }
}

/* Keeps at least half of the slots empty. */
static bool make_room_for_one(struct pairs *pairs, drove_error *error)
{
    if (2 * pairs->count < pairs->slot_count) {
        return true;
    }

    const size_t slot_count = larger(2 * pairs->slot_count, 16);

    if (!drove_reserve(&pairs->items, &pairs->capacity, slot_count / 2, sizeof *pairs->items,
                       error)) {
        return false;
    }

    uint32_t *slots = drove_allocate_aligned(slot_count, sizeof *slots, error);

    if (slots == NULL) {
        return false;
    }
    free(pairs->slots);
    pairs->slots = memset(slots, 0xFF, slot_count * sizeof *slots);
    pairs->slot_count = slot_count;
    for (size_t number = 0; number < pairs->count; number++) {
        *slot_for(pairs, pairs->items[number]) = (uint32_t)number;
    }
    return true;
}

uint32_t drove_pairs_add(struct pairs *pairs, struct pair pair, drove_error *error)
{
    if (!make_room_for_one(pairs, error)) {
        return NO_PAIR;
    }

    uint32_t *slot = slot_for(pairs, pair);

    if (*slot == NO_PAIR) {
        *slot = (uint32_t)pairs->count;
        pairs->items[pairs->count++] = pair;
    }
    return *slot;
}

uint32_t drove_pairs_find(const struct pairs *pairs, struct pair pair)
{
    return pairs->count == 0 ? NO_PAIR : *slot_for(pairs, pair);
}

bool drove_pairs_copy(struct pairs *copy, const struct pairs *pairs, drove_error *error)
{
    *copy = (struct pairs){0};
    if (pairs->count == 0) {
        return true;
    }

    *copy = *pairs;
    copy->items = drove_duplicate(pairs->items, pairs->capacity, sizeof *pairs->items, error);
    copy->slots = drove_duplicate(pairs->slots, pairs->slot_count, sizeof *pairs->slots, error);
    return copy->items != NULL && copy->slots != NULL;
}

bool drove_pairs_equal(const struct pairs *a, const struct pairs *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

void drove_pairs_free(struct pairs *pairs)
{
    free(pairs->items);
    free(pairs->slots);
    *pairs = (struct pairs){0};
}
