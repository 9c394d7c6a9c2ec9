#include "base/exact_sum.h"
#include "base/random.h"
#include "support/support.h"

#include <math.h>

START_TEST(a_small_term_survives_large_ones_that_cancel)
{
    struct exact_sum sum = {0};

    exact_sum_add(&sum, 1e30F);
    exact_sum_add(&sum, 0.375F);
    exact_sum_add(&sum, -1e30F);
    ck_assert_double_eq(drove_exact_sum_value(&sum), 0.375);
}
END_TEST

START_TEST(opposite_infinities_do_not_cancel)
{
    struct exact_sum sum = {0};

    exact_sum_add(&sum, INFINITY);
    exact_sum_add(&sum, -INFINITY);
    ck_assert_double_nan(drove_exact_sum_value(&sum));
}
END_TEST

START_TEST(subnormals_count_at_their_value)
{
    struct exact_sum sum = {0};

    exact_sum_add(&sum, 0x1p-126F);
    exact_sum_add(&sum, -0x3p-149F);
    ck_assert_double_eq(drove_exact_sum_value(&sum), 0x1p-126 - 0x3p-149);
}
END_TEST

static float term_at(size_t position)
{
    return (float)ldexp(drove_random_normal(1, position), (int)random_below(2, position, 80) - 40);
}

static const size_t part_counts[] = {3, 7, 64};

START_TEST(any_order_and_any_split_give_the_same_bits)
{
    enum {
        TERMS = 10000
    };
    const struct permutation shuffle = drove_permutation(3, TERMS);
    struct exact_sum serial = {0};
    struct exact_sum merged = {0};
    long double rounded = 0;

    for (size_t i = 0; i < TERMS; i++) {
        exact_sum_add(&serial, term_at(i));
        rounded += term_at(i);
    }
    for (size_t index = 0; index < part_counts[_i]; index++) {
        const struct range share = share_of(TERMS, index, part_counts[_i]);
        struct exact_sum part = {0};

        for (size_t i = share.first; i < share.first + share.count; i++) {
            exact_sum_add(&part, term_at(drove_permute(&shuffle, i)));
        }
        drove_exact_sum_merge(&merged, &part);
    }

    ck_assert_double_eq(drove_exact_sum_value(&merged), drove_exact_sum_value(&serial));
    ck_assert_double_eq_tol(drove_exact_sum_value(&serial) / (double)rounded, 1, 1e-12);
}
END_TEST

TCase *exact_sum_tests(void)
{
    TCase *tests = tcase_create("exact_sum");

    tcase_add_test(tests, a_small_term_survives_large_ones_that_cancel);
    tcase_add_test(tests, opposite_infinities_do_not_cancel);
    tcase_add_test(tests, subnormals_count_at_their_value);
    tcase_add_loop_test(tests, any_order_and_any_split_give_the_same_bits, 0,
                        COUNT_OF(part_counts));
    return tests;
}
