#include "base/names.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

static uint32_t add(struct names *names, const char *text)
{
    drove_error error;

    return drove_names_add(names, text, strlen(text), &error);
}

START_TEST(names_keep_their_numbers_as_the_set_grows)
{
    struct names names = {0};
    char text[16];

    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 0; number < 1000; number++) {
            snprintf(text, sizeof text, "name %u", number);
            ck_assert_uint_eq(add(&names, text), number);
            ck_assert_str_eq(name_at(&names, number), text);
        }
    }
    ck_assert_uint_eq(names.count, 1000);
    drove_names_free(&names);
}
END_TEST

START_TEST(a_prefix_and_the_empty_text_are_names_of_their_own)
{
    struct names names = {0};

    ck_assert_uint_eq(drove_names_find(&names, "", 0), NO_NAME);
    ck_assert_uint_eq(add(&names, "cat"), 0);
    ck_assert_uint_eq(add(&names, ""), 1);
    ck_assert_uint_eq(drove_names_find(&names, "cat", 2), NO_NAME);
    ck_assert_uint_eq(drove_names_find(&names, "cattle", 3), 0);
    ck_assert_uint_eq(drove_names_find(&names, "cattle", 0), 1);
    drove_names_free(&names);
}
END_TEST

START_TEST(a_copy_is_equal_until_they_part_ways)
{
    struct names names = {0};
    struct names copy;
    drove_error error;

    add(&names, "first");
    assert_succeeds(drove_names_copy(&copy, &names, &error), error);
    ck_assert(drove_names_equal(&names, &copy));
    ck_assert_uint_eq(drove_names_find(&copy, "first", 5), 0);

    add(&names, "ab");
    add(&names, "c");
    add(&copy, "a");
    add(&copy, "bc");
    ck_assert(!drove_names_equal(&names, &copy));
    drove_names_free(&names);
    drove_names_free(&copy);
}
END_TEST

TCase *names_tests(void)
{
    TCase *tests = tcase_create("names");

    tcase_add_test(tests, names_keep_their_numbers_as_the_set_grows);
    tcase_add_test(tests, a_prefix_and_the_empty_text_are_names_of_their_own);
    tcase_add_test(tests, a_copy_is_equal_until_they_part_ways);
    return tests;
}
