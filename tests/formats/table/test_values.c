/* Values that are easily merged, rounded or dropped without a word. */
#include "base/random.h"
#include "formats/table/parse/short_number.h"
#include "support/datasets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_reads_and_warns(struct read_settings settings, const struct schema *schema,
                                   const char *rows, const char *warning)
{
    struct heard heard = {0};

    settings.warnings = listen_to_warnings(&heard);
    assert_reads_as("data", &settings, schema, rows);
    if (warning == NULL) {
        ck_assert_str_eq(heard.text, "");
    } else {
        assert_contains(heard.text, warning);
    }
}

static void assert_files_read_as(const char *const files[][3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_text("data", files[i][0]);
        assert_reads_and_warns((struct read_settings){0}, NULL, files[i][1], files[i][2]);

        struct dataset learnt = read_dataset("data", NULL, NULL);

        assert_reads_as("data", NULL, &learnt.schema, files[i][1]);
        drove_dataset_free(&learnt);
    }
}

START_TEST(only_lower_upper_and_title_case_are_merged_and_each_merge_is_named)
{
    static const char *const files[][3] = {
        {"g,y\nAA,0\nAa,1\naa,0\n", "0 1 0 0\n1 0 1 0\n0 0 0 1\n", NULL},
        {"x,y\n1,hid\n2,hId\n3,bet\n", "hid 1\nhId 2\nbet 3\n", NULL},
        {"x,y\n1,yes\n2,YES\n", "yes 1\nYES 2\n", NULL},
        {"g,y\nMaße,0\nMasse,1\n", "0 1 0\n1 0 1\n", NULL},
        {"g,y\nNew York,0\nNEW YORK,1\nnew york,0\nRome,1\n", "0 1 0\n1 1 0\n0 1 0\n1 0 1\n",
         "\"NEW YORK\" is read as \"New York\", \"new york\" as \"New York\""},
        {"g,y\nԵրևան,0\nերևան,1\nRome,0\n", "0 1 0\n1 1 0\n0 0 1\n", "\"երևան\" is read as"},
        {"g,y\nBrn\u011B,0\nBrne\u030C,1\nRome,0\n", "0 1 0\n1 1 0\n0 0 1\n", "is read as"},
        {"x,y\n1,no\n2,Yes\n3,YES\n", "no 1\nYes 2\nYes 3\n", "\"y\", \"YES\" is read as \"Yes\""},
    };

    assert_files_read_as(files, COUNT_OF(files));
}

START_TEST(exact_case_merges_nothing_now_or_later)
{
    const struct read_settings exact = {.letter_case = LETTER_CASE_EXACT};

    write_text("data", "g,y\nred,no\nRed,No\nblue,yes\n");
    assert_reads_and_warns(exact, NULL, "no 1 0 0\nNo 0 1 0\nyes 0 0 1\n", NULL);

    struct dataset model = read_dataset("data", &exact, NULL);

    write_text("data", "g,y\nBLUE,yes\n");
    assert_reads_and_warns(exact, &model.schema, "yes 0 0 0\n", "the model never saw");
    drove_dataset_free(&model);
}

START_TEST(a_model_of_version_1_still_matches_any_case)
{
    write_text("data", "g,y\nhid,0\nbet,1\n");

    struct dataset model = read_dataset("data", NULL, NULL);

    ck_assert_int_eq(model.schema.case_rule, CASE_ANY);
    write_text("data", "g,y\nhId,1\n");
    assert_reads_and_warns((struct read_settings){0}, &model.schema, "1 1 0\n",
                           "\"hId\" is read as \"hid\"");
    drove_dataset_free(&model);
}

START_TEST(a_large_offset_is_taken_out_before_rounding)
{
    static const char *const files[][3] = {
        {"t,y\n1700000000007,0\n1700000000002,1\n", "0 5\n1 0\n", NULL},
        {"t;y\n-1.700.000.000,25;0\n-1.700.000.000,75;1\n", "0 0.5\n1 0\n", NULL},
        {"x,y\n1,1700000000.5\n2,1700000003\n3,1700000001\n", "0 1\n2.5 2\n0.5 3\n", NULL},
        {"1700000000.5 1:1\n1700000070 1:2\n1700000001 1:3\n", "0 1:1\n69.5 1:2\n0.5 1:3\n", NULL},
        {"year,y\n20001,0\n20002,1\n", "0 20001\n1 20002\n", NULL},
    };

    assert_files_read_as(files, COUNT_OF(files));
}

START_TEST(a_line_that_starts_with_a_hash_is_a_row_if_it_fits)
{
    static const char *const files[][3] = {
        {"k,y\n# 3,0\nnone,1\n# a remark\n## 2,1\n", "0 1 0 0\n1 0 1 0\n1 0 0 1\n", NULL},
        {"k,x,y\n# 3,5,0\n# 4,6,1\n# 3,7,1\n", "0 1 0 5\n1 0 1 6\n1 1 0 7\n", NULL},
        {"# 3,5,0\np,6,1\np,7,0\n", "0 0 1 5\n1 1 0 6\n0 1 0 7\n", "no header"},
        {"x,y\n1,0\n# 2,1\n3,1\n", "0 1\n1 3\n", "data:3: this line starts with #"},
        {"k,y\np,0\n# well, well\nq,1\n", "0 1 0\n1 0 1\n", "data:3: this line starts with #"},
    };

    assert_files_read_as(files, COUNT_OF(files));
}

START_TEST(rows_without_a_label_are_left_out_and_counted)
{
    static const char *const files[][3] = {
        {"k,y\np,0\nr,\nq,1\nr,null\n", "0 1 0\n1 0 1\n", "2 rows are left out, since the label"},
        {"x,y\n1,\"0\"\n2,\"NA\"\n3,\"1\"\n", "0 1\n1 3\n", "the first is in line 3"},
        {"x,y\n1,\"EU\"\n2,\"NA\"\n3,NA\n", "EU 1\nNA 2\n", "1 row is left out"},
        {"0 1:1\nnan 2:2\n1 1:3\n", "0 1:1\n1 1:3\n", "1 row is left out"},
    };

    assert_files_read_as(files, COUNT_OF(files));
    write_text("data", "x,y\n1,\n2,NA\n");
    assert_read_fails("data", NULL, NULL, "the label is missing in every row of the column \"y\"");
}

START_TEST(an_empty_last_column_is_not_the_label)
{
    static const char *const files[][3] = {
        {"x,sold,notes\n1,0,\n2,1,NA\n", "0 1\n1 2\n", "\"sold\" is taken as the label"},
    };

    assert_files_read_as(files, COUNT_OF(files));
}

START_TEST(whole_numbers_that_may_be_classes_are_pointed_out)
{
    struct heard heard = {0};
    struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
    FILE *file = fopen("data", "w");

    for (int row = 0; row < 78; row++) {
        fprintf(file, "%d 1:1\n", 1 + row % 26);
    }
    fclose(file);
    for (size_t i = 0; i < 2; i++) {
        struct dataset data = read_dataset("data", &settings, NULL);

        ck_assert_uint_eq(heard.count, 1);
        assert_contains(heard.text, "26 different whole numbers, and are read as values");
        drove_dataset_free(&data);
        settings.task = TASK_REGRESS;
    }
}

START_TEST(too_many_columns_are_refused_with_the_limit)
{
    FILE *file = fopen("data", "w");

    for (size_t cell = 0; cell < 1000000; cell++) {
        fputs("1,", file);
    }
    fputs("0\n", file);
    fclose(file);
    assert_read_fails("data", NULL, NULL, "data:1: the row has more than the limit of 1000000");
}

START_TEST(a_model_reads_data_in_the_encoding_of_its_training_file)
{
    write_text("data", "k,y\nK\xF6ln,0\nBonn,1\n");

    struct dataset model =
        read_dataset("data", &(struct read_settings){.encoding = "latin1"}, NULL);

    assert_reads_and_warns((struct read_settings){0}, &model.schema, "0 1 0\n1 0 1\n",
                           "data is read as latin1");
    write_text("data", "k,y\nKöln,0\n");
    assert_reads_and_warns((struct read_settings){.encoding = "utf-8"}, &model.schema, "0 1 0\n",
                           NULL);
    drove_dataset_free(&model);
}

START_TEST(short_numbers_round_as_strtof_does)
{
    static const char *const others[] = {"",     "-",         "1.",  ".5",       "+1",
                                         "1e3",  "1.2.3",     "1,5", "12345678", "0.123456789",
                                         "0.5%", "0.12345 7", "--1"};
    struct short_number number;
    size_t wrong = 0;

    for (uint64_t i = 0; i < 200000; i++) {
        const double size = pow(10, (double)(i % 8)) * random_uniform(1, i);
        const double midpoint = ((double)(float)size + nextafterf((float)size, 0)) / 2;
        char text[32];

        snprintf(text, sizeof text, "%.*f", (int)(i % 9), i % 5 < 2 ? -midpoint : midpoint);
        wrong += !split_short_number(cell_of(text), &number) ||
                 short_number_value(&number) != strtof(text, NULL);
    }
    ck_assert_uint_eq(wrong, 0);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ck_assert_msg(!split_short_number(cell_of(others[i]), &number), "%s", others[i]);
    }
}

TCase *values_tests(void)
{
    TCase *tests = tcase_create("values");

    tcase_add_test(tests, only_lower_upper_and_title_case_are_merged_and_each_merge_is_named);
    tcase_add_test(tests, exact_case_merges_nothing_now_or_later);
    tcase_add_test(tests, a_model_of_version_1_still_matches_any_case);
    tcase_add_test(tests, a_large_offset_is_taken_out_before_rounding);
    tcase_add_test(tests, a_line_that_starts_with_a_hash_is_a_row_if_it_fits);
    tcase_add_test(tests, rows_without_a_label_are_left_out_and_counted);
    tcase_add_test(tests, an_empty_last_column_is_not_the_label);
    tcase_add_test(tests, whole_numbers_that_may_be_classes_are_pointed_out);
    tcase_add_test(tests, too_many_columns_are_refused_with_the_limit);
    tcase_add_test(tests, a_model_reads_data_in_the_encoding_of_its_training_file);
    tcase_add_test(tests, short_numbers_round_as_strtof_does);
    return tests;
}
