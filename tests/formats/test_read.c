#include "formats/format.h"
#include "support/datasets.h"

#include <sys/stat.h>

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

START_TEST(other_programs_rows_are_not_taken_for_a_table)
{
    static const char *const files[][2] = {
        {"1 1:2:0.5 2:13:1\n0 1:3:0.5 2:14:1\n", "libffm"},
        {"1,1:1,2:1\n0,1:2,2:1\n", "sparse rows"},
        {"1; 1:1; 2:1\r\n0; 1:2; 2:1\r\n", "sparse rows"},
        {"y,x\n1,\"1:1 2:1\"\n0,\"1:2 2:1\"\n", "sparse rows"},
        {"1 1: 5 2: 1\n0 1: 2 2: 1\n", "sparse rows"},
        {"1 a=1 b=1\n0 a=2 b=1\n", "sparse rows"},
        {"1 | 1:1\n0 | 1:2\n", "sparse rows"},
        {"1 |w free offer\n0 |w dear ann\n", "Vowpal Wabbit"},
        {"__label__a free offer\n__label__b dear ann\n", "fastText"},
        {"[1.5, 2, 0]\n[2.5, 1, 1]\n", "remove the brackets"},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("data", files[i][0]);
        assert_read_fails("data", NULL, NULL, files[i][1]);
    }
    write_text("data", "2:1,1:0,won\n0:3,1:0,lost\n2:1,0:0,won\n");
    assert_reads_as("data", &(struct read_settings){.format = "csv", .drop = "2"}, NULL,
                    "won 1 0\nlost 0 1\nwon 1 0\n");
    write_text("data", "9:30,10:15:00,4,1\n9:45,10:20:30.5,3,0\n");
    assert_reads_as("data", NULL, NULL, "1 4\n0 3\n");
    write_text("data", "(4),2,(3)\n(5),1,(2)\n");
    assert_reads_as("data", NULL, NULL, "-3 -4 2\n-2 -5 1\n");
}

START_TEST(ranks_refuse_to_share_a_pipe)
{
    struct read_settings settings = {.shard = {0, 2}};

    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    assert_read_fails("fifo", &settings, NULL, "the pipe fifo reaches only one rank");
    settings.labels_path = "-";
    assert_read_fails("data", &settings, NULL, "standard input reaches only one rank");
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
    tcase_add_test(tests, other_programs_rows_are_not_taken_for_a_table);
    tcase_add_test(tests, ranks_refuse_to_share_a_pipe);
    return tests;
}
