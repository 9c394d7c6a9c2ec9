#include "data/classes.h"
#include "formats/labels/labels.h"
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>

static drove_error error;

/* Adds the labels in `list`, which commas separate, as the rows of `dataset`. */
static bool add_all(const char *list, const struct read_request *request, struct dataset *dataset)
{
    struct labels *labels = drove_labels_new(request, "file", 1, &error);
    struct rows *rows = &dataset->rows;
    bool done = true;

    *dataset = (struct dataset){.rows = {.layout = LAYOUT_DENSE}};
    rows->targets = calloc(strlen(list) + 1, sizeof *rows->targets);
    for (const char *at = list; done && at != NULL; rows->count++) {
        const size_t length = strcspn(at, ",");

        done = drove_labels_add(labels, 0, at, length, rows->count + 1, &rows->targets[rows->count],
                                &error);
        at = at[length] == ',' ? at + length + 1 : NULL;
    }
    done = done && drove_labels_finish(labels, dataset, &error);
    drove_labels_free(labels);
    return done;
}

static bool learn(const char *list, enum task task, struct dataset *dataset)
{
    const struct read_settings settings = {.task = task};
    const struct read_request request = {.settings = &settings};

    return add_all(list, &request, dataset);
}

/* "0,1,2,...", with `suffix` after each. */
static char *count_up(size_t count, const char *suffix)
{
    char *list = calloc(count, 16);

    for (size_t i = 0, length = 0; i < count; i++) {
        length += (size_t)sprintf(list + length, "%s%zu%s", i > 0 ? "," : "", i, suffix);
    }
    return list;
}

static const struct {
    const char *labels;
    enum task task;
    const char *classes; /* none for regression */
    const char *rows;
} learnt[] = {
    {"+1,-1,1.0,1e0,-1.000", TASK_AUTO, "-1 1 ", "1\n-1\n1\n1\n-1\n"},
    {"10,9,-0,0,1e2", TASK_AUTO, "0 9 10 100 ", "10\n9\n0\n0\n100\n"},
    {"0.750,.1,1.000000000000000056e-01", TASK_AUTO, "0.1 0.75 ", "0.75\n0.1\n0.1\n"},
    {"1,13e-41,0,-1e-50", TASK_AUTO, "0 1 ", "1\n0\n0\n0\n"},
    {"0.5,1,2", TASK_AUTO, "", "0.5\n1\n2\n"},
    {"0.5,1,2", TASK_CLASSIFY, "0.5 1 2 ", "0.5\n1\n2\n"},
    {"3,3", TASK_REGRESS, "", "3\n3\n"},
    {"pear,Fig,apple,pear", TASK_AUTO, "Fig apple pear ", "pear\nFig\napple\npear\n"},
    {"1,2,3+,3+,1.0", TASK_AUTO, "1 2 3+ ", "1\n2\n3+\n3+\n1\n"},
    {"007,10,02,2", TASK_AUTO, "2 007 10 ", "007\n10\n2\n2\n"},
    {"100000000000000000001,99999999999999999999,-16777216,-16777217", TASK_AUTO,
     "-16777217 -16777216 99999999999999999999 100000000000000000001 ",
     "100000000000000000001\n99999999999999999999\n-16777216\n-16777217\n"},
    {"a,,nan", TASK_NONE, "", "\n\n\n"},
};

START_TEST(labels_decide_the_task_and_the_classes)
{
    struct dataset dataset;

    assert_succeeds(learn(learnt[_i].labels, learnt[_i].task, &dataset), error);
    ck_assert_str_eq(classes_as_text(&dataset.schema), learnt[_i].classes);
    assert_rows(&dataset.schema, &dataset.rows, learnt[_i].rows);
    drove_dataset_free(&dataset);
}

static const struct {
    const char *labels;
    enum task task;
    const char *message;
} refused[] = {
    {"+1,1.0", TASK_AUTO, "file: every row has the label \"1\""},
    {"cat,cat", TASK_CLASSIFY, "file: every row has the label \"cat\""},
    {"1,0,O,1", TASK_AUTO, "file:3: the label \"O\" is not a number"},
    {"0.1,0.2,unknown,0.3,unknown", TASK_AUTO, "file:3: the label \"unknown\" is not a number"},
    {"1,−1,−1,1", TASK_AUTO, "file:2: the label \"−1\" has a typeset minus"},
    {"1,,0", TASK_AUTO, "file:2: the label is missing"},
    {"1,2,NaN", TASK_REGRESS, "file:3: the label \"NaN\""},
    {"1,-inf", TASK_AUTO, "file:2: the label \"-inf\" is not a finite number"},
    {"1,1e39", TASK_AUTO, "file:2: the label \"1e39\" is not a finite number"},
    {"cat,dog", TASK_REGRESS, "file:1: the label \"cat\" is not a number"},
};

START_TEST(bad_labels_are_refused_at_their_line)
{
    struct dataset dataset;

    ck_assert(!learn(refused[_i].labels, refused[_i].task, &dataset));
    assert_contains(error.message, refused[_i].message);
    drove_dataset_free(&dataset);
}

START_TEST(up_to_twenty_whole_numbers_are_classes)
{
    char *list = count_up((size_t)_i, "");
    struct dataset dataset;

    assert_succeeds(learn(list, TASK_AUTO, &dataset), error);
    ck_assert_int_eq(dataset.schema.task, _i <= 20 ? TASK_CLASSIFY : TASK_REGRESS);
    drove_dataset_free(&dataset);
    free(list);
}

START_TEST(more_values_than_classes_may_have_are_kept_for_regression_only)
{
    const size_t count = 3 * MAX_CLASSES;
    char *list = count_up(count, ".5");
    struct dataset dataset;
    size_t right = 0;

    assert_succeeds(learn(list, TASK_AUTO, &dataset), error);
    for (size_t i = 0; i < count; i++) {
        right += dataset.rows.targets[i] == (float)i + 0.5F;
    }
    ck_assert_uint_eq(right, count);
    drove_dataset_free(&dataset);

    ck_assert(!learn(list, TASK_CLASSIFY, &dataset));
    assert_contains(error.message, "more than 100000 classes");
    drove_dataset_free(&dataset);
    free(list);
}

START_TEST(against_a_schema_unseen_classes_get_one_warning)
{
    struct heard heard;
    struct dataset model;
    struct dataset dataset;
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
    struct read_request request = {.settings = &settings, .schema = &model.schema};

    assert_succeeds(learn("1,007", TASK_AUTO, &model), error);
    assert_succeeds(add_all("7.0,2,+1,cat", &request, &dataset), error);
    assert_rows(&model.schema, &dataset.rows, "007\nunseen\n1\nunseen\n");
    ck_assert_uint_eq(heard.count, 1);
    assert_contains(heard.text, "2 rows have a class that the model never saw");
    drove_dataset_free(&dataset);

    request.labels_optional = true;
    assert_succeeds(add_all("1,", &request, &dataset), error);
    ck_assert_ptr_null(dataset.rows.targets);
    ck_assert_uint_eq(heard.count, 1);
    drove_dataset_free(&dataset);
    drove_dataset_free(&model);
}

TCase *labels_tests(void)
{
    TCase *tests = tcase_create("labels");

    tcase_add_loop_test(tests, labels_decide_the_task_and_the_classes, 0, COUNT_OF(learnt));
    tcase_add_loop_test(tests, bad_labels_are_refused_at_their_line, 0, COUNT_OF(refused));
    tcase_add_loop_test(tests, up_to_twenty_whole_numbers_are_classes, 20, 22);
    tcase_add_test(tests, more_values_than_classes_may_have_are_kept_for_regression_only);
    tcase_add_test(tests, against_a_schema_unseen_classes_get_one_warning);
    return tests;
}
