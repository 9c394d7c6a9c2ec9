#include "data/sort.h"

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
