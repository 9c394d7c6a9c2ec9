#include "formats/format.h"
#include "support/datasets.h"

static const struct {
    const char *text;
    bool is_libsvm;
} heads[] = {
    {"1 1:1\n", true},
    {"label features\n1 1:1\n0 2:1\n", true},
    {"1 1:0,5 2:1,5\n", true},
    {"1,2 1:1 2:1\n", true},
    {"1 age:3 height:nan\n", true},
    {"1\n1\n0 5:1\n", true},
    {"1,2,3\n4,5,6\n", false},
    {"1 2 3\n4 5 6\n", false},
    {"1::2::3::4\n", false},
    {"when,y\n2020-01-31 12:30,4\n2020-01-31 12:31,5\n", false},
    {"time\tx\ty\n12:30\t1\t2\n12:31\t1\t2\n", false},
    {"y,url\n1,see http://a.b\n", false},
};

START_TEST(libsvm_is_told_from_tables_even_when_it_is_faulty)
{
    const struct read_request request = {0};

    ck_assert_int_eq(
        drove_libsvm_format.recognises(heads[_i].text, strlen(heads[_i].text), &request),
        heads[_i].is_libsvm);
}

START_TEST(a_bad_first_line_gets_the_message_of_the_format)
{
    write_text("data", "1 0.5 0.25\n0 1:1 2:1\n1 1:1 2:1\n");
    assert_read_fails("data", NULL, NULL, "data:1: \"0.5\" is not an index:value pair");
}

START_TEST(options_of_another_format_are_refused)
{
    write_text("data", "1 1:1\n0 2:1\n");
    assert_read_fails("data", &(struct read_settings){.label = "y"}, NULL,
                      "--label does not apply");
    assert_read_fails("data", &(struct read_settings){.drop = "1"}, NULL, "--drop does not apply");
    assert_read_fails("data", &(struct read_settings){.labels_path = "data"}, NULL,
                      "--labels does not apply");
    assert_read_fails("data", &(struct read_settings){.format = "npy"}, NULL, "not an NPY file");
    assert_read_fails("data", &(struct read_settings){.format = "xml"}, NULL, "libsvm");
}

START_TEST(a_file_of_another_kind_than_the_models_is_refused)
{
    const struct schema grid = {.source = SOURCE_GRID, .features = 2, .task = TASK_REGRESS};

    write_text("data", "1 1:1\n0 2:1\n");
    assert_read_fails("data", NULL, &grid,
                      "trained on an array (NPY or IDX), but this file holds sparse");
}

START_TEST(what_is_not_data_is_called_by_its_name)
{
    write_text("data", "");
    assert_read_fails("data", NULL, NULL, "data: the file is empty");
    write_text("data", "\xEF\xBB\xBF");
    assert_read_fails("data", NULL, NULL, "data: the file is empty");
    write_bytes("data", "PK\3\4\0\0", 6);
    assert_read_fails("data", NULL, NULL, "zip archive");
    write_bytes("data", "\x80\4\x95\1\0", 5);
    assert_read_fails("data", NULL, NULL, "pickle");
    write_bytes("data",
                "\xFF\xFE"
                "1\0",
                4);
    assert_read_fails("data", NULL, NULL, "--encoding");
}

TCase *read_tests(void)
{
    TCase *tests = tcase_create("read");

    tcase_add_loop_test(tests, libsvm_is_told_from_tables_even_when_it_is_faulty, 0,
                        COUNT_OF(heads));
    tcase_add_test(tests, a_bad_first_line_gets_the_message_of_the_format);
    tcase_add_test(tests, options_of_another_format_are_refused);
    tcase_add_test(tests, a_file_of_another_kind_than_the_models_is_refused);
    tcase_add_test(tests, what_is_not_data_is_called_by_its_name);
    return tests;
}
