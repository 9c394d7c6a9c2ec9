#include "data/derived/pairs.h"

#include "base/memory.h"

#include <string.h>

/* The slot that holds the pair, or the empty one where it belongs. */
static inline struct pair_slot *slot_for(const struct pairs *pairs, struct pair pair)
{
    const size_t mask = pairs->slot_count - 1;

    for (size_t at = hash_pair(pair) & mask;; at = (at + 1) & mask) {
        struct pair_slot *slot = &pairs->slots[at];

        if (memcmp(&slot->pair, &pair, sizeof pair) == 0 || slot->number == NO_PAIR) {
            return slot;
        }
    }
}

/* Keeps at least half of the slots empty. */
bool drove_pairs_reserve(struct pairs *pairs, size_t count, drove_error *error)
{
    if (2 * count <= pairs->slot_count) {
        return true;
    }

    size_t slot_count = 16;

    while (slot_count < 2 * count) {
        slot_count *= 2;
    }
    if (!drove_reserve(&pairs->items, &pairs->capacity, slot_count / 2, sizeof *pairs->items,
                       error)) {
        return false;
    }

    struct pair_slot *slots = drove_allocate_aligned(slot_count, sizeof *slots, error);

    if (slots == NULL) {
        return false;
    }
    free(pairs->slots);
    pairs->slots = memset(slots, 0xFF, slot_count * sizeof *slots);
    pairs->slot_count = slot_count;
    for (size_t number = 0; number < pairs->count; number++) {
        *slot_for(pairs, pairs->items[number]) =
            (struct pair_slot){pairs->items[number], (uint32_t)number};
    }
    return true;
}

uint32_t drove_pairs_add(struct pairs *pairs, struct pair pair, drove_error *error)
{
    if (2 * pairs->count >= pairs->slot_count &&
        !drove_pairs_reserve(pairs, pairs->count + 1, error)) {
        return NO_PAIR;
    }

    struct pair_slot *slot = slot_for(pairs, pair);

    if (slot->number == NO_PAIR) {
        *slot = (struct pair_slot){pair, (uint32_t)pairs->count};
        pairs->items[pairs->count++] = pair;
    }
    return slot->number;
}

uint32_t drove_pairs_find(const struct pairs *pairs, struct pair pair)
{
    return pairs->count == 0 ? NO_PAIR : slot_for(pairs, pair)->number;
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
