#include "base/random.h"
#include "data/sort.h"
#include "support/support.h"

#include <stdlib.h>

#define MOST_ITEMS 3000

static int by_key_then_value(const void *a, const void *b)
{
    const struct keyed *left = a;
    const struct keyed *right = b;

    if (left->key != right->key) {
        return left->key < right->key ? -1 : 1;
    }
    return (left->value > right->value) - (left->value < right->value);
}

START_TEST(sorting_is_stable_whichever_bits_vary)
{
    static const uint32_t masks[] = {0, 0x7, 0xFF00, 0x80000001, 0x030303, UINT32_MAX};
    static const size_t counts[] = {0, 1, 39, 40, MOST_ITEMS};
    static struct keyed items[MOST_ITEMS];
    static struct keyed expected[MOST_ITEMS];
    static struct keyed spare[MOST_ITEMS];

    for (size_t trial = 0; trial < COUNT_OF(masks) * COUNT_OF(counts); trial++) {
        const size_t count = counts[trial / COUNT_OF(masks)];

        for (uint32_t i = 0; i < count; i++) {
            items[i] =
                (struct keyed){(uint32_t)random_bits(trial, i) & masks[trial % COUNT_OF(masks)], i};
            expected[i] = items[i];
        }
        qsort(expected, count, sizeof *expected, by_key_then_value);
        drove_sort_keyed(items, spare, count);
        ck_assert_int_eq(memcmp(items, expected, count * sizeof *items), 0);
    }
}

TCase *sort_tests(void)
{
    TCase *tests = tcase_create("sort");

    tcase_add_test(tests, sorting_is_stable_whichever_bits_vary);
    return tests;
}
