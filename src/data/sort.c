#include "data/sort.h"

#include "base/sizes.h"
#include "machine/team.h"

#include <string.h>

#define RADIX_FROM 40
#define DIGIT_BITS 8
#define DIGIT_VALUES (1U << DIGIT_BITS)

static void sort_by_insertion(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct keyed item = items[i];
        size_t at = i;

        for (; at > 0 && items[at - 1].key > item.key; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t next[DIGIT_VALUES] = {0};
    size_t before = 0;

    for (size_t i = 0; i < count; i++) {
        next[(from[i].key >> shift) % DIGIT_VALUES]++;
    }
    for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
        const size_t with_digit = next[digit];

        next[digit] = before;
        before += with_digit;
    }
    for (size_t i = 0; i < count; i++) {
        to[next[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
    }
}

void drove_sort_keyed(struct keyed *items, struct keyed *spare, size_t count)
{
    struct keyed *from = items;
    struct keyed *to = spare;
    uint32_t varying_bits = 0;

    if (count < RADIX_FROM) {
        sort_by_insertion(items, count);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        varying_bits |= items[i].key ^ items[0].key;
    }

    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % DIGIT_VALUES != 0) {
            struct keyed *sorted = to;

            sort_by_digit(from, to, count, shift);
            to = from;
            from = sorted;
        }
    }
    if (from != items) {
        memcpy(items, from, count * sizeof *items);
    }
}

/* Sets where this member's items with each digit go: after all smaller digits, and after the same
 * digit of the members before it. Returns false if all items have the same digit. */
static bool find_destinations(const struct member *member, const uint32_t *counts, size_t count,
                              uint32_t next[DIGIT_VALUES])
{
    uint32_t totals[DIGIT_VALUES] = {0};
    uint32_t before = 0;
    bool varies = true;

    for (size_t other = 0; other < member->count; other++) {
        if (other == member->index) {
            memcpy(next, totals, sizeof totals);
        }
#pragma omp simd
        for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
            totals[digit] += counts[other * DIGIT_VALUES + digit];
        }
    }
    for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
        next[digit] += before;
        before += totals[digit];
        varies &= totals[digit] < count;
    }
    return varies;
}

const struct keyed *drove_sort_keyed_together(const struct member *member, struct keyed *items,
                                              struct keyed *spare, size_t count, uint32_t *counts)
{
    _Static_assert(SORT_COUNTS_PER_WORKER == DIGIT_VALUES, "one count a digit");

    const struct range own = share_of(count, member->index, member->count);
    uint32_t *own_counts = counts + member->index * DIGIT_VALUES;

    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        uint32_t next[DIGIT_VALUES] = {0};

        memset(own_counts, 0, sizeof next);
        for (size_t i = own.first; i < own.first + own.count; i++) {
            own_counts[(items[i].key >> shift) % DIGIT_VALUES]++;
        }
        drove_team_wait(member);

        if (find_destinations(member, counts, count, next)) {
            struct keyed *sorted = spare;

            for (size_t i = own.first; i < own.first + own.count; i++) {
                sorted[next[(items[i].key >> shift) % DIGIT_VALUES]++] = items[i];
            }
            spare = items;
            items = sorted;
        }
        drove_team_wait(member);
    }
    return items;
}
