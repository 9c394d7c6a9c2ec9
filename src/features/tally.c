#include "features/tally.h"

#include "base/memory.h"

bool drove_tally_append(struct tally *tally, struct frequency frequency, drove_error *error)
{
    if (tally->count == MAX_WIDTH) {
        return FAIL(error, DROVE_BAD_INPUT, "more than %zu different terms, which is the limit",
                    MAX_WIDTH);
    }
    if (!drove_reserve(&tally->items, &tally->capacity, tally->count + 1, sizeof *tally->items,
                       error)) {
        return false;
    }
    tally->items[tally->count++] = frequency;
    return true;
}

bool drove_tally_rank(struct frequency_ranking *ranking, const struct tally *tally,
                      const char *what, const struct feature_settings *settings, drove_error *error)
{
    struct keyed *items = drove_allocate_aligned(2 * tally->count, sizeof *items, error);

    *ranking = (struct frequency_ranking){smaller(tally->count, settings->most_terms), items};
    if (items == NULL) {
        return false;
    }

    /* The complement sorts in descending order. */
    for (size_t i = 0; i < tally->count; i++) {
        items[i] = (struct keyed){~tally->items[i].rows, (uint32_t)i};
    }
    drove_sort_keyed(items, items + tally->count, tally->count);
    for (size_t i = 0; i < tally->count; i++) {
        items[i].key = ~items[i].key;
    }

    if (ranking->count < tally->count) {
        const size_t rows = items[ranking->count].key;

        drove_warn(settings->warnings,
                   "%s: there are %zu different %s, and the limit is %zu; the rarest are left out, "
                   "none of which is in more than %zu row%s",
                   settings->name, tally->count, what, ranking->count, rows, rows == 1 ? "" : "s");
    }
    return true;
}
