#include "kernels/harness.h"
#include "kernels/racy.h"

/* By asking the CPU, so that a probe in configure cannot fail unnoticed. */
static const char *widest_name(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl")) {
        return "avx512";
    }
    return __builtin_cpu_supports("avx2") ? "avx2" : "scalar";
#elif defined(__aarch64__)
    return "neon";
#else
    return "scalar";
#endif
}

START_TEST(auto_is_the_widest_set_unless_races_are_checked)
{
    const char *expected = RACES_ARE_CHECKED ? "scalar" : widest_name();
    drove_error error;

    ck_assert_str_eq(drove_kernels_choose("auto", &error)->name, expected);
    ck_assert_str_eq(drove_kernels_choose(NULL, &error)->name, expected);
}
END_TEST

START_TEST(a_set_is_found_by_its_own_name)
{
    drove_error error;

    ck_assert_ptr_eq(drove_kernels_choose(set_at(_i)->name, &error), set_at(_i));
}
END_TEST

START_TEST(an_unknown_name_is_refused_with_the_choices)
{
    drove_error error;

    ck_assert_ptr_null(drove_kernels_choose("sse9", &error));
    ck_assert_int_eq(error.status, DROVE_BAD_OPTION);
    assert_contains(error.message, "sse9");
    assert_contains(error.message, "avx512");
}
END_TEST

START_TEST(another_architectures_set_is_refused_with_the_best_one_here)
{
    const bool on_arm = set_at(set_count() - 1)->isa == ISA_NEON;
    drove_error error;

    ck_assert_ptr_null(drove_kernels_choose(on_arm ? "avx2" : "neon", &error));
    ck_assert_int_eq(error.status, DROVE_BAD_OPTION);
    assert_contains(error.message, widest_name());
}
END_TEST

TCase *choose_tests(void)
{
    TCase *tests = tcase_create("choose");

    tcase_add_test(tests, auto_is_the_widest_set_unless_races_are_checked);
    add_for_each_set(tests, a_set_is_found_by_its_own_name);
    tcase_add_test(tests, an_unknown_name_is_refused_with_the_choices);
    tcase_add_test(tests, another_architectures_set_is_refused_with_the_best_one_here);
    return tests;
}
