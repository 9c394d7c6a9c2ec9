#include "data/arrays.h"
#include "data/conform/conform.h"
#include "support/datasets.h"

#include <stdlib.h>

static drove_error error;

static struct dataset from_text(const char *text, struct read_settings settings)
{
    write_text("data", text);
    return read_dataset("data", &settings, NULL);
}

static struct dataset sparse(const char *text)
{
    return from_text(text, (struct read_settings){0});
}

/* The rows 1 0 3 and 0 5 6, of the classes 0 and 1. */
static struct dataset dense(void)
{
    const struct arrays arrays = {
        .rows = 2, .width = 3, .values = (float[]){1, 0, 3, 0, 5, 6}, .targets = (float[]){0, 1}};
    struct dataset dataset;

    assert_succeeds(drove_dataset_from_arrays(&dataset, &arrays, TASK_AUTO, &error), error);
    return dataset;
}

/* Both of these free the two data sets. */
static struct unseen assert_conforms(struct dataset source, struct dataset model,
                                     const char *expected)
{
    const struct range all = {0, source.rows.count};
    struct unseen unseen = {0};
    struct rows rows;

    assert_succeeds(drove_conform(&rows, &source, all, &model.schema, NULL, &unseen, &error),
                    error);
    assert_rows(&model.schema, &rows, expected);
    drove_rows_free(&rows);
    drove_dataset_free(&source);
    drove_dataset_free(&model);
    return unseen;
}

static void assert_does_not_conform(struct dataset source, struct dataset model,
                                    const char *message)
{
    const struct range all = {0, source.rows.count};
    struct unseen unseen = {0};
    struct rows rows;

    ck_assert(!drove_conform(&rows, &source, all, &model.schema, NULL, &unseen, &error));
    assert_contains(error.message, message);
    drove_dataset_free(&source);
    drove_dataset_free(&model);
}

START_TEST(ids_and_classes_are_matched_by_name)
{
    const struct unseen unseen =
        assert_conforms(sparse("c 1:1 4:9 5:2\nb 5:3\nz 9:1\n"),
                        sparse("a 1:1\nb 1:1 5:1\nc 2:1\n"), "c 1:1 5:2\nb 5:3\nunseen\n");

    ck_assert_uint_eq(unseen.values, 2);
    ck_assert_uint_eq(unseen.labels, 1);
}

START_TEST(classes_and_values_become_each_other)
{
    const char *values = "0.5 1:1\n7 1:2\n2 1:3\n";

    assert_conforms(sparse(values), sparse("2 1:1\n7 1:1\n"), "unseen 1:1\n7 1:2\n2 1:3\n");
    assert_conforms(sparse("7 1:1\n-2 1:2\n"), sparse(values), "7 1:1\n-2 1:2\n");
    assert_does_not_conform(sparse("a 1:1\nb 1:2\n"), sparse(values), "\"a\" is not a number");
}

START_TEST(ids_and_positions_are_matched_only_where_the_first_id_is_certain)
{
    assert_conforms(dense(), dense(), "0 1 0 3\n1 0 5 6\n");
    assert_conforms(sparse("0 0:7\n1 1:8\n"), dense(), "0 7 0 0\n1 0 8 0\n");
    assert_conforms(sparse("0 1:7\n1 3:8\n"), dense(), "0 7 0 0\n1 0 0 8\n");
    assert_conforms(dense(), sparse("0 0:1\n1 2:1\n"), "0 0:1 2:3\n1 2:6\n");
    assert_conforms(dense(), sparse("0 2:1\n1 3:1\n"), "0 3:3\n1 2:5 3:6\n");
    assert_does_not_conform(sparse("0 1:7\n1 2:8\n"), dense(), "count from 0 or 1");
    assert_does_not_conform(dense(), sparse("0 0:7\n1 3:8\n"), "the id 3 do not match");
}

START_TEST(tables_are_matched_by_the_names_of_columns_and_categories)
{
    const char *model = "x,hue,y\n1.5,blue,0\n2.5,red,1\n3.5,blue,0\n4.5,red,1\n";
    const char *other = "HUE,z,y,x\nred,1.5,1,0\nteal,0.5,0,7.5\nred,1.5,1,8\nteal,2,0,9\n";
    const struct read_settings settings = {.format = "csv"};
    struct dataset trained = from_text(model, settings);

    write_text("other", other);

    struct dataset direct = read_dataset("other", &settings, &trained.schema);
    char *expected = rows_as_text(&direct.schema, &direct.rows);

    ck_assert_uint_eq(assert_conforms(from_text(other, settings), trained, expected).values, 2);
    assert_does_not_conform(from_text("x,y\n1.5,0\n2.5,1\n", settings), from_text(model, settings),
                            "no column \"hue\"");
    assert_does_not_conform(dense(), from_text(model, settings), "trained on a table");
    drove_dataset_free(&direct);
    free(expected);
}

START_TEST(users_and_items_are_matched_by_name)
{
    const struct read_settings settings = {
        .format = "ratings", .ratings = true, .task = TASK_REGRESS};

    assert_conforms(from_text("2 1 4\n3 2 5\n", settings),
                    from_text("1 1 3\n2 2 1\n1 2 2\n", settings),
                    "4 user 2 item 1\n5 unseen item 2\n");
}

static bool admit_all_but_block_1(struct mapping *mapping, size_t block)
{
    (void)mapping;
    return block != 1;
}

static bool report_damage(const struct mapping *mapping, drove_error *failure)
{
    (void)mapping;
    return FAIL(failure, DROVE_BAD_INPUT, "damaged");
}

START_TEST(a_range_is_copied_only_if_its_blocks_are_admitted)
{
    struct mapping mapping = {
        .block_rows = 1, .admit = admit_all_but_block_1, .intact = report_damage};
    struct dataset source = sparse("0 1:1\n1 1:2\n1 1:3\n");
    struct unseen unseen = {0};
    struct rows rows;

    source.rows.mapping = &mapping;
    assert_succeeds(
        drove_conform(&rows, &source, (struct range){2, 1}, &source.schema, NULL, &unseen, &error),
        error);
    assert_rows(&source.schema, &rows, "1 1:3\n");
    drove_rows_free(&rows);

    ck_assert(!drove_conform(&rows, &source, (struct range){0, 2}, &source.schema, NULL, &unseen,
                             &error));
    ck_assert_str_eq(error.message, "damaged");
    source.rows.mapping = NULL;
    drove_dataset_free(&source);
}

START_TEST(a_twin_has_the_same_rows_for_another_task)
{
    const char *text = "30 1:1\n-2 1:2\n30 1:3\n";
    const enum task from = _i == 0 ? TASK_CLASSIFY : TASK_REGRESS;
    const enum task to = _i == 0 ? TASK_REGRESS : TASK_CLASSIFY;
    struct dataset source = from_text(text, (struct read_settings){.task = from});
    struct dataset twin;

    assert_succeeds(drove_dataset_retarget(&twin, &source, to, &error), error);
    ck_assert_int_eq(twin.schema.task, to);
    ck_assert_ptr_eq(twin.rows.values, source.rows.values);
    assert_rows(&twin.schema, &twin.rows, text);
    drove_retargeted_free(&twin);

    assert_rows(&source.schema, &source.rows, text);
    drove_dataset_free(&source);
}

TCase *conform_tests(void)
{
    TCase *tests = tcase_create("conform");

    tcase_add_test(tests, ids_and_classes_are_matched_by_name);
    tcase_add_test(tests, classes_and_values_become_each_other);
    tcase_add_test(tests, ids_and_positions_are_matched_only_where_the_first_id_is_certain);
    tcase_add_test(tests, tables_are_matched_by_the_names_of_columns_and_categories);
    tcase_add_test(tests, users_and_items_are_matched_by_name);
    tcase_add_test(tests, a_range_is_copied_only_if_its_blocks_are_admitted);
    tcase_add_loop_test(tests, a_twin_has_the_same_rows_for_another_task, 0, 2);
    return tests;
}
