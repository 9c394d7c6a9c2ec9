/* Scaling, profiling and splitting give the same bits on any team, and the right ones. */
#include "data/profile.h"
#include "data/split.h"
#include "support/training.h"

#include <math.h>
#include <stdlib.h>

#define ROWS 170000
#define FEATURES 20

static const size_t teams[] = {3, 7, 64};

static struct scaling fit_scaling(const struct view *view, size_t threads)
{
    struct scaling scaling;
    drove_error error;

    assert_succeeds(drove_scaling_fit(&scaling, SCALE_STANDARD, view, threads, NULL, &error),
                    error);
    return scaling;
}

START_TEST(scaling_has_the_same_bits_on_any_team)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, ROWS, FEATURES, .noise = 0.1});
    const struct view view = drove_view_of(data, NO_SCALING);
    struct scaling alone = fit_scaling(&view, 1);
    double sum = 0;
    double squares = 0;

    for (size_t row = 0; row < ROWS; row++) {
        sum += feature_at(data, row, 7);
        squares += pow(feature_at(data, row, 7), 2);
    }
    assert_near(alone.shift[7], sum / ROWS, 1e-7);
    assert_near(alone.scale[7], 1 / sqrt(squares / ROWS - pow(sum / ROWS, 2)), 1e-6);

    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        struct scaling shared = fit_scaling(&view, teams[i]);

        ck_assert_mem_eq(shared.shift, alone.shift, FEATURES * sizeof(float));
        ck_assert_mem_eq(shared.scale, alone.scale, FEATURES * sizeof(float));
        ck_assert_float_eq(shared.target_shift, alone.target_shift);
        ck_assert_float_eq(shared.target_scale, alone.target_scale);
        drove_scaling_free(&shared);
    }
    drove_scaling_free(&alone);
}

START_TEST(rows_of_weight_0_do_not_set_the_scaling)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 50, 1, .weighted = true});
    struct view view = drove_view_of(data, NO_SCALING);

    data->rows.weights[49] = 0;
    data->rows.values[49] = data->rows.targets[49] = 9999;

    struct scaling with = fit_scaling(&view, 1);

    view.count--;

    struct scaling without = fit_scaling(&view, 1);

    ck_assert_float_eq(with.shift[0], without.shift[0]);
    ck_assert_float_eq(with.scale[0], without.scale[0]);
    ck_assert_float_eq(with.target_scale, without.target_scale);
    drove_scaling_free(&with);
    drove_scaling_free(&without);
}

START_TEST(a_team_counts_every_user_and_item)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_PAIRS, ROWS, FEATURES, .noise = 0.1});
    const struct view view = drove_view_of(data, NO_SCALING);
    uint32_t counts[FEATURES] = {0};
    struct profile profile;
    drove_error error;
    struct pool pool = {.error = &error};

    for (size_t i = 0; i < 2 * (size_t)ROWS; i++) {
        counts[data->rows.columns[i]]++;
    }
    assert_succeeds(drove_profile(&profile, &view, false, teams[_i], NULL, &pool), error);
    ck_assert_uint_eq(profile.entries, 2 * (size_t)ROWS);
    ck_assert_mem_eq(profile.frequencies, counts, sizeof counts);
    drove_pool_free(&pool);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Holding out half takes every other of the sorted targets. */
START_TEST(a_holdout_is_the_same_on_any_team)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, 1, .noise = 0.1});
    const struct view view = drove_view_of(data, NO_SCALING);
    float *sorted = memcpy(lasting(ROWS, sizeof(float)), data->rows.targets, ROWS * sizeof(float));
    float *held = lasting(ROWS / 2, sizeof(float));
    struct split alone;
    size_t wrong = 0;
    drove_error error;

    assert_succeeds(drove_split_holdout(&alone, &view, 0.5, 1, 1, NULL, &error), error);
    ck_assert_uint_eq(alone.validation_count, ROWS / 2);
    for (size_t i = 0; i < ROWS / 2; i++) {
        held[i] = data->rows.targets[alone.validation[i]];
    }
    qsort(sorted, ROWS, sizeof *sorted, compare_floats);
    qsort(held, ROWS / 2, sizeof *held, compare_floats);
    for (size_t i = 0; i < ROWS / 2; i++) {
        wrong += held[i] != sorted[2 * i];
    }
    ck_assert_uint_eq(wrong, 0);

    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        struct split shared;

        assert_succeeds(drove_split_holdout(&shared, &view, 0.5, 1, teams[i], NULL, &error), error);
        ck_assert(memcmp(shared.validation, alone.validation, ROWS / 2 * sizeof(uint32_t)) == 0);
        ck_assert(memcmp(shared.training, alone.training, ROWS / 2 * sizeof(uint32_t)) == 0);
        drove_split_free(&shared);
    }
    drove_split_free(&alone);
}

TCase *teams_tests(void)
{
    TCase *tests = tcase_create("teams");

    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, scaling_has_the_same_bits_on_any_team);
    tcase_add_test(tests, rows_of_weight_0_do_not_set_the_scaling);
    tcase_add_loop_test(tests, a_team_counts_every_user_and_item, 0, COUNT_OF(teams));
    tcase_add_test(tests, a_holdout_is_the_same_on_any_team);
    return tests;
}
