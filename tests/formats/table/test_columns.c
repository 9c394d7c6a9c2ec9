/* What becomes of a table's columns, in training and against a model. */
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLANTS "id,Leaf Size,kind,label,w\n7,1.5,x,yes,2\n8,4,z,no,0.5\n9,3,x,yes,1\n"

/* A column `name` whose cells come from `format` and the row's number, beside one of numbers. */
static void write_column(const char *name, const char *format, size_t rows)
{
    FILE *file = fopen("data", "w");

    fprintf(file, "%s,b,label\n", name);
    for (size_t row = 0; row < rows; row++) {
        fprintf(file, format, row);
        fprintf(file, ",0.5,%zu\n", row % 2);
    }
    fclose(file);
}

static void append_text(const char *text, size_t times)
{
    FILE *file = fopen("data", "a");

    for (size_t i = 0; i < times; i++) {
        fputs(text, file);
    }
    fclose(file);
}

START_TEST(ids_dates_and_free_text_are_left_out_by_name)
{
    static const char *const columns[][3] = {
        {"PassengerId", "%zu7", "\"PassengerId\" is left out: it holds ids"},
        {"PASSENGERID", "%zu", "\"PASSENGERID\" is left out: it holds ids"},
        {"shop_id", "4", "\"shop_id\" is left out: it holds ids"},
        {"code", "K-%zu", "\"code\" is left out: it holds ids or free text"},
        {"said", "\"Well, %zu it is\"", "\"said\" is left out: it holds ids or free text"},
        {"when", "2020-01-31T08:%02zu:00Z", "\"when\" is left out: it holds dates"},
        {"when", "31.01.2020", "\"when\" is left out: it holds dates"},
        {"when", "\"Jan 31, 2020\"", "\"when\" is left out: it holds dates"},
        {"Date sown", "439%02zu", "\"Date sown\" is left out: it holds dates"},
        {"timestamp", "17000000%02zu", "\"timestamp\" is left out: it holds dates"},
        {"mass", "%zu kg", "\"0 kg\" in line 2 is not a number"},
        {"state", "checked", "\"state\" is left out: it is the same in every row"},
        {"spare", "NA", "\"spare\" is left out: it is empty"},
        {"day", "%zu", NULL},
        {"paid", "%zu00", NULL},
        {"sure", "TRUE", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct heard heard = {0};
        const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
        const char *warning = columns[i][2];

        write_column(columns[i][0], columns[i][1], 30);

        struct dataset data = read_dataset("data", &settings, NULL);

        ck_assert_int_eq(data.schema.columns[0].kind, warning ? COLUMN_IGNORED : COLUMN_NUMBER);
        ck_assert_uint_eq(heard.count, warning != NULL);
        assert_contains(heard.text, warning != NULL ? warning : "");
        drove_dataset_free(&data);
    }
}

START_TEST(a_word_among_95_percent_numbers_is_an_error_and_among_fewer_a_category)
{
    struct heard heard = {0};
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};

    write_column("a", "4", 19);
    append_text("four,0.5,1\n", 1);
    assert_read_fails("data", NULL, NULL,
                      "data:21: \"four\" is not a number, but the column \"a\"");

    append_text("four,0.5,1\n", 1);

    struct dataset data = read_dataset("data", &settings, NULL);

    ck_assert_uint_eq(data.schema.columns[0].categories.count, 2);
    assert_contains(heard.text, "\"a\" is read as categories; \"four\" in line 21 is not a number");
    drove_dataset_free(&data);
}

START_TEST(numbers_count_as_categories_however_late_the_words_come)
{
    write_column("a", "4", 3000);
    append_text("many,0.5,1\n", 300);

    struct dataset data = read_dataset("data", NULL, NULL);

    ck_assert_uint_eq(data.schema.features, 3);
    ck_assert_str_eq(name_at(&data.schema.columns[0].categories, 0), "4");
    ck_assert_float_eq(data.rows.values[0], 1);
    ck_assert_float_eq(data.rows.values[3 * 3299 + 1], 1);
    drove_dataset_free(&data);
}

START_TEST(missing_numbers_are_marked_and_counted)
{
    struct heard heard = {0};
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};

    write_text("data", "a,b,k,y\n1,,p,0\nNA,?,,1\nNaN,2,NA,0\n#N/A,-,q,1\n");
    assert_reads_as("data", &settings, NULL,
                    "0 1 nan 1 0\n1 nan nan 0 0\n0 nan 2 0 0\n1 nan nan 0 1\n");
    ck_assert_str_eq(heard.text,
                     "data: 6 missing numbers take the training mean (3 in \"a\", 3 in \"b\")\n");
}

START_TEST(options_name_columns_by_name_or_number)
{
    const struct {
        struct read_settings settings;
        const char *rows;
    } cases[] = {
        {{0}, "yes 1.5 1 0 2\nno 4 0 1 0.5\nyes 3 1 0 1\n"},
        {{.label = "leaf_size", .drop = "label, W"}, "1.5 1 0\n4 0 1\n3 1 0\n"},
        {{.label = "3", .drop = "4,5"}, "x 1.5\nz 4\nx 3\n"},
        {{.drop = "label,kind"}, "2 1.5\n0.5 4\n1 3\n"},
        {{.categorical = "id", .drop = "2,3,5"}, "yes 1 0 0\nno 0 1 0\nyes 0 0 1\n"},
        {{.task = TASK_NONE, .drop = "kind"}, " 1.5 2\n 4 0.5\n 3 1\n"},
    };

    write_text("data", PLANTS);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_reads_as("data", &cases[i].settings, NULL, cases[i].rows);
    }
}

START_TEST(a_wrong_option_says_what_there_is)
{
    const struct {
        struct read_settings settings;
        const char *message;
    } cases[] = {
        {{.label = "size"}, "no column \"size\"; it has id, Leaf Size, kind, label, w"},
        {{.label = "0"}, "--label 0: the columns of data count from 1 to 5"},
        {{.drop = "id,6"}, "--drop 6: the columns of data count from 1 to 5"},
        {{.label = "kind", .drop = "3"}, "--drop and --label both name the column \"kind\""},
        {{.weight = "kind"}, "data:2: \"x\" in the column \"kind\" is not a number"},
    };

    write_text("data", PLANTS);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_read_fails("data", &cases[i].settings, NULL, cases[i].message);
    }
    write_text("data", "1,2\n3,4\n");
    assert_read_fails("data", &cases[0].settings, NULL,
                      "has no header, so give the column's number");
}

START_TEST(a_weight_is_no_feature_and_is_never_negative_or_missing)
{
    const struct read_settings settings = {.weight = "w"};

    write_text("data", PLANTS);

    struct dataset data = read_dataset("data", &settings, NULL);

    assert_rows(&data.schema, &data.rows, "yes 1.5 1 0\nno 4 0 1\nyes 3 1 0\n");
    ck_assert_mem_eq(data.rows.weights, ((float[]){2, 0.5F, 1}), 3 * sizeof(float));
    write_text("data", PLANTS "1,1,x,no,-1\n");
    assert_read_fails("data", &settings, NULL,
                      "data:5: \"-1\" in the column \"w\" is not a weight");
    write_text("data", PLANTS "1,1,x,no,\n");
    assert_read_fails("data", &settings, NULL, "data:5: \"\" in the column \"w\" is not a weight");
    drove_dataset_free(&data);
}

START_TEST(labels_of_one_letter_keep_their_case)
{
    write_text("data", "a,y\n1,q\n2,Q\n3,Rose\n4,ROSE\n");
    assert_reads_as("data", NULL, NULL, "q 1\nQ 2\nRose 3\nRose 4\n");
}

START_TEST(a_model_finds_its_columns_in_another_file)
{
    static const char *const files[][2] = {
        {"KIND,label,extra,leaf.size\nZ,No,?,2\n", "no 2 0 1\n"},
        {"kind;Leaf Size\nnew;2,5\n;\nx;\n", " 2.5 0 0\n nan 1 0\n"},
        {"Leaf Size,kind,label\n1,x,\n2,z,\n", "unseen 1 1 0\nunseen 2 0 1\n"},
        {"5,2,z,no,1\n", "no 2 0 1\n"},
        {"5,2,z,1\n", " 2 0 1\n"},
        {"2,z\n", " 2 0 1\n"},
    };
    const struct read_settings none = {0};

    write_text("data", PLANTS);

    struct dataset model = read_dataset("data", &(struct read_settings){.drop = "w"}, NULL);
    const struct read_request request = {
        .path = "data", .settings = &none, .schema = &model.schema, .labels_optional = true};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        size_t batches = 0;

        write_text("data", files[i][0]);

        char *rows = streamed_as_text(request, &batches);

        ck_assert_str_eq(rows, files[i][1]);
        free(rows);
    }
    drove_dataset_free(&model);
}

START_TEST(what_a_model_cannot_use_is_named)
{
    static const char *const faults[][2] = {
        {"kind,label\nx,no\n", "data:1: there is no column \"Leaf Size\", which the model needs"},
        {"leaf size,kind,w\n1,x,1\n", "there is no column \"label\", which holds the label"},
        {"leaf size,kind,w,label\n1,x,1,no\nbig,x,1,no\n", "data:3: \"big\" in the column"},
        {"1,x\n", "the table has 2 columns and no names to match"},
    };
    struct heard heard = {0};
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};

    write_text("data", PLANTS);

    struct dataset model = read_dataset("data", NULL, NULL);

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("data", faults[i][0]);
        assert_read_fails("data", NULL, &model.schema, faults[i][1]);
    }
    write_text("data", "leaf size,kind,w,label\n1,new,1,no\n");
    assert_reads_as("data", &settings, &model.schema, "no 1 0 0 1\n");
    assert_contains(heard.text, "1 cell has a category that the model never saw");
    drove_dataset_free(&model);
}

START_TEST(names_that_differ_only_in_case_or_not_at_all_stay_apart)
{
    write_text("data", "A,a,a,y\n1,2,3,0\n4,5,6,1\n");

    struct dataset model = read_dataset("data", NULL, NULL);

    write_text("data", "y,a,a,A\n0,2,3,1\n");
    assert_reads_as("data", NULL, &model.schema, "0 1 2 3\n");
    write_text("data", "y,a,a\n0,2,3\n");
    assert_read_fails("data", NULL, &model.schema, "there is no column \"A\"");
    drove_dataset_free(&model);
}

/* Row r has the number r / 2, the town r % 100 and the label r % 3. */
static char *write_towns(size_t rows, struct shard shard)
{
    char *expected = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&expected, &length);
    FILE *file = fopen("data", "w");

    fputs("size,town,y\n", file);
    for (size_t row = 0; row < rows; row++) {
        fprintf(file, "%zu,t%zu,%zu\n", row / 2, row % 100, row % 3);
        if (shard_keeps(shard, row)) {
            fprintf(text, "%zu size:%zu town=t%zu:1\n", row % 3, row / 2, row % 100);
        }
    }
    fclose(file);
    fclose(text);
    return expected;
}

START_TEST(a_rank_keeps_its_sparse_rows_and_learns_the_whole_schema)
{
    static const struct shard shards[] = {{0, 0}, {1, 3}, {6, 7}, {63, 64}, {1, 1}};
    char *expected = write_towns(300, shards[_i]);
    struct dataset whole = read_dataset("data", NULL, NULL);
    struct dataset part = read_dataset("data", &(struct read_settings){.shard = shards[_i]}, NULL);

    assert_rows(&part.schema, &part.rows, expected);
    ck_assert(drove_schema_equal(&part.schema, &whole.schema));
    ck_assert_uint_eq(part.frequencies[0], 300);
    ck_assert_uint_eq(part.frequencies[100], 3);
    drove_dataset_free(&part);
    drove_dataset_free(&whole);
    free(expected);
}

START_TEST(a_sink_gets_every_row_in_order)
{
    const struct read_settings settings = {.block_bytes = 80};
    char *expected = write_towns(305, (struct shard){0});
    struct dataset model = read_dataset("data", NULL, NULL);
    size_t batches = 0;
    char *rows = streamed_as_text(
        (struct read_request){.path = "data", .settings = &settings, .schema = &model.schema},
        &batches);

    ck_assert_str_eq(rows, expected);
    ck_assert_uint_gt(batches, 1);
    drove_dataset_free(&model);
    free(expected);
    free(rows);
}

START_TEST(a_pipe_reads_like_a_file)
{
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], PLANTS, strlen(PLANTS)), strlen(PLANTS));
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    assert_reads_as("-", NULL, NULL, "yes 1.5 1 0 2\nno 4 0 1 0.5\nyes 3 1 0 1\n");
}

START_TEST(guesses_that_may_be_wrong_are_told)
{
    static const char *const files[][2] = {
        {"a,y\ntensor(0.5),0\ntensor(1.5),1\n", "\"tensor(0.5)\" in line 2 is not a number"},
        {"a,y\n1.5D+01,0\n2.5D+01,1\n", "\"1.5D+01\" in line 2 is not a number"},
        {"2019,2020,2021\n5,1,4\n3,9,2\n7,2,2\n", "data:1: these numbers are read as a row"},
        {"1,0.5,0.25\n0,0.75,0.5\n", "no header, and column 3 is taken as the label"},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct heard heard = {0};
        const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};

        write_text("data", files[i][0]);

        struct dataset data = read_dataset("data", &settings, NULL);

        assert_contains(heard.text, files[i][1]);
        drove_dataset_free(&data);
    }
}

TCase *columns_tests(void)
{
    TCase *tests = tcase_create("columns");

    tcase_add_test(tests, ids_dates_and_free_text_are_left_out_by_name);
    tcase_add_test(tests, a_word_among_95_percent_numbers_is_an_error_and_among_fewer_a_category);
    tcase_add_test(tests, numbers_count_as_categories_however_late_the_words_come);
    tcase_add_test(tests, missing_numbers_are_marked_and_counted);
    tcase_add_test(tests, options_name_columns_by_name_or_number);
    tcase_add_test(tests, a_wrong_option_says_what_there_is);
    tcase_add_test(tests, a_weight_is_no_feature_and_is_never_negative_or_missing);
    tcase_add_test(tests, labels_of_one_letter_keep_their_case);
    tcase_add_test(tests, a_model_finds_its_columns_in_another_file);
    tcase_add_test(tests, what_a_model_cannot_use_is_named);
    tcase_add_test(tests, names_that_differ_only_in_case_or_not_at_all_stay_apart);
    tcase_add_loop_test(tests, a_rank_keeps_its_sparse_rows_and_learns_the_whole_schema, 0, 5);
    tcase_add_test(tests, a_sink_gets_every_row_in_order);
    tcase_add_test(tests, a_pipe_reads_like_a_file);
    tcase_add_test(tests, guesses_that_may_be_wrong_are_told);
    return tests;
}
