#include "data/view.h"
#include "support/training.h"

#include <math.h>

#define ROWS 200
#define FEATURES 6

struct summary {
    double mean;
    double deviation;
    double largest;
};

static struct view scaled(const struct dataset *data, enum scale_method method)
{
    struct scaling *scaling = lasting(1, sizeof *scaling);
    const struct view raw = drove_view_of(data, NO_SCALING);
    drove_error error;

    assert_succeeds(drove_scaling_fit(scaling, method, &raw, 1, NULL, &error), error);
    return drove_view_of(data, *scaling);
}

static double seen_at(const struct view *view, size_t row, size_t feature)
{
    float values[FEATURES];
    drove_error error;

    drove_view_dense(view, drove_kernels_choose(NULL, &error), row, values);
    return feature < FEATURES ? values[feature] : view_target(view, row);
}

/* The feature after the last stands for the target. */
static struct summary summarize(const struct view *view, size_t feature)
{
    struct summary summary = {0};
    double square = 0;

    for (size_t row = 0; row < ROWS; row++) {
        const double value = seen_at(view, row, feature);

        summary.mean += value / ROWS;
        square += value * value / ROWS;
        summary.largest = fmax(summary.largest, fabs(value));
    }
    summary.deviation = sqrt(square - summary.mean * summary.mean);
    return summary;
}

static struct dataset *values_in(enum layout layout)
{
    return generate((struct data_shape){layout, ROWS, .features = FEATURES});
}

START_TEST(standard_scaling_gives_deviation_one_and_centres_all_but_sparse_rows)
{
    const struct dataset *data = values_in((enum layout)_i);
    const struct view view = scaled(data, SCALE_STANDARD);

    for (size_t j = 0; j <= FEATURES; j++) {
        assert_near(summarize(&view, j).deviation, 1, 1e-5);
        if (_i == LAYOUT_SPARSE && j < FEATURES) {
            assert_near(view.scaling.shift[j], 0, 0);
        } else {
            assert_near(summarize(&view, j).mean, 0, 1e-5);
        }
    }
}

START_TEST(maxabs_scaling_divides_by_the_largest_size)
{
    const struct dataset *data = values_in((enum layout)_i);
    const struct view raw = drove_view_of(data, NO_SCALING);
    const struct view view = scaled(data, SCALE_MAXABS);

    for (size_t j = 0; j < FEATURES; j++) {
        const double largest = summarize(&raw, j).largest;

        for (size_t row = 0; row < ROWS; row++) {
            assert_near(seen_at(&view, row, j), feature_at(data, row, j) / largest, 1e-6);
        }
    }
}

START_TEST(no_scaling_leaves_features_and_targets_alone)
{
    const struct dataset *data = values_in((enum layout)_i);
    const struct view view = scaled(data, SCALE_NONE);

    for (size_t row = 0; row < ROWS; row++) {
        assert_near(seen_at(&view, row, row % FEATURES), feature_at(data, row, row % FEATURES),
                    1e-7);
        assert_near(view_target(&view, row), data->rows.targets[row], 0);
    }
}

START_TEST(a_far_off_column_keeps_its_spread_and_a_constant_one_becomes_zero)
{
    struct dataset *data = values_in(LAYOUT_DENSE);

    for (size_t row = 0; row < ROWS; row++) {
        data->rows.values[row * FEATURES] = 1.7e9F + 128 * (float)row;
        data->rows.values[row * FEATURES + 1] = 0.1F;
        data->rows.targets[row] = 3;
    }

    const struct view view = scaled(data, SCALE_AUTO);

    assert_near(summarize(&view, 0).deviation, 1, 1e-5);
    assert_near(summarize(&view, 1).largest, 0, 0);
    assert_near(summarize(&view, FEATURES).largest, 0, 0);
}

START_TEST(sparse_rows_of_any_size_get_one_factor_that_rounds_nothing)
{
    for (int power = -30; power <= 30; power += 3) {
        struct dataset *data = values_in(LAYOUT_SPARSE);
        int exponent = 0;

        multiply_features(data, powf(10, (float)power));

        const struct view view = scaled(data, SCALE_AUTO);

        ck_assert_ptr_null(view.scaling.scale);
        ck_assert_float_eq(frexpf(view.scaling.factor, &exponent), 0.5F);
        assert_near(log10(summarize(&view, 0).largest), 0, 1.5);
    }
}

START_TEST(a_tables_gaps_take_the_mean_and_its_categories_stay_as_they_are)
{
    struct dataset *data = values_in(LAYOUT_DENSE);
    struct column columns[] = {
        {.kind = COLUMN_NUMBER},
        {.kind = COLUMN_CATEGORY, .first_feature = 1},
    };

    data->schema.source = SOURCE_TABLE;
    data->schema.columns = columns;
    data->schema.column_count = COUNT_OF(columns);
    for (size_t row = 0; row < ROWS; row++) {
        data->rows.values[row * FEATURES] = (float[]){2, 6, NAN, NAN}[row % 4];
        data->rows.values[row * FEATURES + 1] = row == 0 ? 1.0F : 0.0F;
    }

    const struct view standard = scaled(data, SCALE_AUTO);
    const struct view plain = scaled(data, SCALE_NONE);

    for (size_t row = 0; row < 4; row++) {
        assert_near(seen_at(&standard, row, 0), ((double[]){-1, 1, 0, 0}[row]), 1e-6);
        assert_near(seen_at(&plain, row, 0), ((double[]){2, 6, 4, 4}[row]), 1e-6);
        assert_near(seen_at(&standard, row, 1), row == 0, 0);
    }
}

START_TEST(only_the_views_rows_are_looked_at)
{
    struct dataset *data = values_in(LAYOUT_DENSE);
    struct view view = drove_view_of(data, NO_SCALING);
    struct scaling scaling;
    drove_error error;

    view.subset = (const uint32_t[]){3, 8};
    view.count = 2;
    assert_succeeds(drove_scaling_fit(&scaling, SCALE_STANDARD, &view, 1, NULL, &error), error);
    assert_near(scaling.shift[0], (feature_at(data, 3, 0) + feature_at(data, 8, 0)) / 2, 1e-6);
    assert_near(scaling.target_scale, fabsf(data->rows.targets[3] - data->rows.targets[8]) / 2,
                1e-6);
    drove_scaling_free(&scaling);
}

TCase *scaling_tests(void)
{
    TCase *tests = tcase_create("scaling");

    tcase_add_loop_test(tests, standard_scaling_gives_deviation_one_and_centres_all_but_sparse_rows,
                        0, LAYOUT_PAIRS);
    tcase_add_loop_test(tests, maxabs_scaling_divides_by_the_largest_size, 0, LAYOUT_PAIRS);
    tcase_add_loop_test(tests, no_scaling_leaves_features_and_targets_alone, 0, LAYOUT_PAIRS);
    tcase_add_test(tests, a_far_off_column_keeps_its_spread_and_a_constant_one_becomes_zero);
    tcase_add_test(tests, sparse_rows_of_any_size_get_one_factor_that_rounds_nothing);
    tcase_add_test(tests, a_tables_gaps_take_the_mean_and_its_categories_stay_as_they_are);
    tcase_add_test(tests, only_the_views_rows_are_looked_at);
    return tests;
}
