/* The profile and the curvatures, from which the defaults follow. */
#include "data/curvature.h"
#include "data/profile.h"
#include "support/training.h"

#include <math.h>

START_TEST(a_profile_counts_the_views_rows_alone)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_SPARSE, 50, .features = 20});
    struct view view = drove_view_of(data, NO_SCALING);
    uint32_t counts[20] = {0};
    size_t entries = 0;
    size_t longest = 0;
    drove_error error;
    struct pool pool = {.error = &error};
    struct profile profile;

    view.subset = (const uint32_t[]){1, 2, 3, 5, 8, 13, 21, 34};
    view.count = 8;
    for (size_t position = 0; position < view.count; position++) {
        const size_t before = entries;

        for (size_t j = 0; j < COUNT_OF(counts); j++) {
            counts[j] += feature_at(data, view.subset[position], j) != 0;
            entries += feature_at(data, view.subset[position], j) != 0;
        }
        longest = larger(longest, entries - before);
    }

    assert_succeeds(drove_profile(&profile, &view, false, 1, NULL, &pool), error);
    ck_assert_uint_eq(profile.rows, view.count);
    ck_assert_uint_eq(profile.entries, entries);
    ck_assert_uint_eq(profile.longest_row, longest);
    ck_assert_mem_eq(profile.frequencies, counts, sizeof counts);
    drove_pool_free(&pool);
}

/* The rows are (3 s, 3 s + t) for all signs s and t, so with the intercept the Hessian is
 *     9   9   0
 *     9  10   0
 *     0   0   1 */
START_TEST(curvatures_match_a_known_hessian)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 4, .features = 2});
    const struct view view = drove_view_of(data, NO_SCALING);
    float diagonal[3];
    double curvature = 0;
    drove_error error;

    data->rows.values = (float[]){3, 4, 3, 2, -3, -2, -3, -4};
    assert_succeeds(drove_batch_curvature(&view, NULL, &curvature, &error), error);
    assert_near(curvature, (19 + sqrt(1 + 4 * 81)) / 2, 1e-4);

    assert_succeeds(drove_row_curvature(&view, NULL, &curvature, &error), error);
    assert_near(curvature, (26.0 * 26 + 14 * 14) / (26 + 14), 1e-9);

    assert_succeeds(drove_curvature_diagonal(&view, NULL, diagonal, &error), error);
    assert_near(diagonal[0], 9, 0);
    assert_near(diagonal[1], 10, 0);
    assert_near(diagonal[2], 1, 0);

    assert_succeeds(drove_batch_curvature(&view, diagonal, &curvature, &error), error);
    assert_near(curvature, 1 + 9 / sqrt(90), 1e-3);
}

TCase *statistics_tests(void)
{
    TCase *tests = tcase_create("statistics");

    tcase_add_test(tests, a_profile_counts_the_views_rows_alone);
    tcase_add_test(tests, curvatures_match_a_known_hessian);
    return tests;
}
