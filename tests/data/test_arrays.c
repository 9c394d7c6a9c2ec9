#include "data/arrays.h"
#include "support/datasets.h"

#include <math.h>

static const size_t starts[] = {0, 3, 3, 5};
static const uint32_t ids[] = {4000000000U, 7, 0, 7, 2};
static const float values[] = {1, 2, 3, 4, 0, 6};
static const float targets[] = {1, -1, 1};

static drove_error error;

START_TEST(sparse_arrays_give_what_a_file_of_the_same_rows_does)
{
    const struct arrays arrays = {
        .rows = 3, .starts = starts, .ids = ids, .values = values, .targets = targets};
    const char *text = "1 0:3 7:2 4000000000:1\n-1\n1 7:4\n";
    struct dataset dataset;

    write_text("data", text);

    struct dataset file = read_dataset("data", NULL, NULL);

    assert_succeeds(drove_dataset_from_arrays(&dataset, &arrays, TASK_AUTO, &error), error);
    assert_rows(&dataset.schema, &dataset.rows, text);
    ck_assert(drove_schema_equal(&dataset.schema, &file.schema));
    ck_assert_mem_eq(dataset.frequencies, ((uint32_t[]){2, 1, 1}), 3 * sizeof(uint32_t));
    drove_dataset_free(&dataset);
    drove_dataset_free(&file);
}

START_TEST(targets_follow_the_rule_of_labels)
{
    const struct {
        float targets[3];
        enum task task;
        const char *classes;
        const char *rows;
    } cases[] = {
        {{0.1F, -0.0F, 0}, TASK_AUTO, "0 0.1 ", "0.1 1 2\n0 3 4\n0 0 6\n"},
        {{10, 9, 2e7F}, TASK_AUTO, "9 10 20000000 ", "10 1 2\n9 3 4\n20000000 0 6\n"},
        {{0.5F, 1, 2}, TASK_AUTO, "", "0.5 1 2\n1 3 4\n2 0 6\n"},
        {{5, 1, 5}, TASK_REGRESS, "", "5 1 2\n1 3 4\n5 0 6\n"},
        {{5, 1, 5}, TASK_NONE, "", " 1 2\n 3 4\n 0 6\n"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct arrays arrays = {.rows = 3,
                                      .width = 2,
                                      .values = values,
                                      .targets = cases[i].targets,
                                      .weights = values};
        struct dataset dataset;

        assert_succeeds(drove_dataset_from_arrays(&dataset, &arrays, cases[i].task, &error), error);
        ck_assert_str_eq(classes_as_text(&dataset.schema), cases[i].classes);
        assert_rows(&dataset.schema, &dataset.rows, cases[i].rows);
        ck_assert_float_eq(dataset.rows.weights[2], 3);
        drove_dataset_free(&dataset);
    }
}

START_TEST(bad_arrays_are_refused_with_the_row)
{
    const float not_finite[] = {1, NAN};
    const struct {
        struct arrays arrays;
        const char *message;
    } cases[] = {
        {{.rows = 0, .width = 1, .values = values}, "rows, not 0"},
        {{.rows = 1, .width = 0, .values = values}, "values, not 0"},
        {{.rows = 1, .width = 1}, "NULL"},
        {{.rows = 2, .width = 1, .values = not_finite}, "row 1: a value"},
        {{.rows = 2, .width = 1, .values = values, .targets = not_finite}, "row 1: the target"},
        {{.rows = 2, .width = 1, .values = values, .weights = targets}, "row 1: the weight"},
        {{.rows = 2, .starts = (size_t[]){0, 3, 2}, .ids = ids, .values = values},
         "row 1: its start"},
        {{.rows = 1, .starts = (size_t[]){1, 4}, .ids = ids, .values = values},
         "row 0: the index 7 occurs twice"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct dataset dataset;

        ck_assert(!drove_dataset_from_arrays(&dataset, &cases[i].arrays, TASK_AUTO, &error));
        assert_contains(error.message, cases[i].message);
    }
}

TCase *arrays_tests(void)
{
    TCase *tests = tcase_create("arrays");

    tcase_add_test(tests, sparse_arrays_give_what_a_file_of_the_same_rows_does);
    tcase_add_test(tests, targets_follow_the_rule_of_labels);
    tcase_add_test(tests, bad_arrays_are_refused_with_the_row);
    return tests;
}
