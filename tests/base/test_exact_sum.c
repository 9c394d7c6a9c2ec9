#include "base/exact_sum.h"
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

TCase *exact_sum_tests(void)
{
    TCase *tests = tcase_create("exact_sum");

    tcase_add_test(tests, a_small_term_survives_large_ones_that_cancel);
    tcase_add_test(tests, opposite_infinities_do_not_cancel);
    return tests;
}
