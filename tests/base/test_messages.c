#include "base/facts.h"
#include "support/support.h"

#include <errno.h>
#include <string.h>

START_TEST(bad_input_names_the_file_and_any_line)
{
    drove_error error;

    drove_fail_at(&error, "100%s.csv", 7, "%d fields", 3);
    ck_assert_str_eq(error.message, "100%s.csv:7: 3 fields");
    drove_fail_at(&error, "a.csv", 0, "empty");
    ck_assert_str_eq(error.message, "a.csv: empty");
    ck_assert_int_eq(error.status, DROVE_BAD_INPUT);
}
END_TEST

START_TEST(a_system_call_short_of_memory_is_reported_as_such)
{
    drove_error error;

    errno = ENOMEM;
    drove_fail_system(&error, "a.csv", "map");
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
    ck_assert_str_eq(error.message, "a.csv: cannot map: Cannot allocate memory");
}
END_TEST

START_TEST(a_warning_reaches_the_listener_if_there_is_one)
{
    struct heard heard;
    const struct warnings warnings = listen_to_warnings(&heard);

    drove_warn(&(struct warnings){.context = &heard}, "dropped");
    drove_warn(&warnings, "%d rows", 2);
    ck_assert_str_eq(heard.text, "2 rows\n");
}
END_TEST

START_TEST(facts_that_do_not_fit_are_cut_off)
{
    struct facts facts = {0};

    drove_facts_add(&facts, "long", "%1000d", 1);
    while (facts.count < MAX_FACTS) {
        drove_facts_add(&facts, "rate", "%zu", facts.count);
    }
    drove_facts_add(&facts, "late", "1");

    ck_assert_uint_eq(strlen(drove_facts_find(&facts, "long")), sizeof facts.items->value - 1);
    ck_assert_str_eq(drove_facts_find(&facts, "rate"), "1");
    ck_assert_ptr_null(drove_facts_find(&facts, "late"));
}
END_TEST

TCase *messages_tests(void)
{
    TCase *tests = tcase_create("messages");

    tcase_add_test(tests, bad_input_names_the_file_and_any_line);
    tcase_add_test(tests, a_system_call_short_of_memory_is_reported_as_such);
    tcase_add_test(tests, a_warning_reaches_the_listener_if_there_is_one);
    tcase_add_test(tests, facts_that_do_not_fit_are_cut_off);
    return tests;
}
