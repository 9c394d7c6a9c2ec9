#include "data/split.h"
#include "support/training.h"

#include <string.h>

#define ROWS 503
#define CLASSES 5

static struct view classes(void)
{
    return drove_view_of(generate((struct data_shape){LAYOUT_DENSE, ROWS, 3, .classes = CLASSES}),
                         NO_SCALING);
}

/* Both lists ascend, and merge into the view's rows. */
static void assert_divides(const struct split *split, const struct view *view)
{
    size_t trained = 0;
    size_t held = 0;

    ck_assert_uint_eq(split->training_count + split->validation_count, view->count);
    for (size_t position = 0; position < view->count; position++) {
        const uint32_t row = view_row(view, position);

        trained += trained < split->training_count && split->training[trained] == row;
        held += held < split->validation_count && split->validation[held] == row;
        assert_near((double)(trained + held), (double)position + 1, 0);
    }
}

static void assert_stratified(const struct split *split, const struct view *view, double share)
{
    const float *targets = view->data->rows.targets;
    double surplus[CLASSES] = {0};

    for (size_t position = 0; position < view->count; position++) {
        surplus[(size_t)targets[view_row(view, position)]] -= share;
    }
    for (size_t i = 0; i < split->validation_count; i++) {
        surplus[(size_t)targets[split->validation[i]]]++;
    }
    for (size_t k = 0; k < CLASSES; k++) {
        assert_near(surplus[k], 0, 1);
    }
}

START_TEST(a_holdout_takes_its_share_of_every_class)
{
    const struct view view = classes();
    const double share = (double[]){0.01, 0.2, 0.5, 0.93}[_i];
    struct split split;
    drove_error error;

    assert_succeeds(drove_split_holdout(&split, &view, share, 1, 1, NULL, &error), error);
    assert_near((double)split.validation_count, share * ROWS, 0.5);
    assert_divides(&split, &view);
    assert_stratified(&split, &view, share);
    drove_split_free(&split);
}

START_TEST(the_seed_alone_decides_which_rows_are_held_out)
{
    const struct view view = classes();
    struct split splits[3];
    drove_error error;

    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        assert_succeeds(drove_split_holdout(&splits[i], &view, 0.2, i / 2, 1, NULL, &error), error);
    }

    const size_t bytes = splits[0].validation_count * sizeof(uint32_t);

    ck_assert_int_eq(memcmp(splits[0].validation, splits[1].validation, bytes), 0);
    ck_assert_int_ne(memcmp(splits[0].validation, splits[2].validation, bytes), 0);
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        drove_split_free(&splits[i]);
    }
}

START_TEST(folds_hold_out_each_row_of_a_subset_once)
{
    const size_t folds = 7;
    struct view view = classes();
    uint32_t odd_rows[ROWS / 2];
    unsigned times[ROWS] = {0};

    for (uint32_t i = 0; i < ROWS / 2; i++) {
        odd_rows[i] = 2 * i + 1;
    }
    view.subset = odd_rows;
    view.count = ROWS / 2;

    for (size_t fold = 0; fold < folds; fold++) {
        struct split split;
        drove_error error;

        assert_succeeds(drove_split_fold(&split, &view, fold, folds, 1, &error), error);
        assert_divides(&split, &view);
        assert_stratified(&split, &view, 1 / (double)folds);
        for (size_t i = 0; i < split.validation_count; i++) {
            times[split.validation[i]]++;
        }
        drove_split_free(&split);
    }
    for (size_t row = 0; row < ROWS; row++) {
        assert_near(times[row], (double)(row % 2), 0);
    }
}

TCase *split_tests(void)
{
    TCase *tests = tcase_create("split");

    tcase_add_loop_test(tests, a_holdout_takes_its_share_of_every_class, 0, 4);
    tcase_add_test(tests, the_seed_alone_decides_which_rows_are_held_out);
    tcase_add_test(tests, folds_hold_out_each_row_of_a_subset_once);
    return tests;
}
