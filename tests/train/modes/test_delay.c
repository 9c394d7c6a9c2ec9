/* Many racing workers end about where one does. */
#include "support/training.h"

#include <string.h>

/* Rows that share their frequent features' sign, as counts and pixels do, bend the loss most. */
static struct dataset *overlapping_rows(enum layout layout, size_t classes)
{
    struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 6000, 60, classes, .noise = 0.5});

    for (size_t i = 0; i < data->rows.starts[data->rows.count]; i++) {
        data->rows.values[i] = 1 + data->rows.values[i] / 2;
    }
    return layout == LAYOUT_DENSE ? densified(data) : data;
}

static const struct {
    enum layout layout;
    size_t classes;
    const char *options;
} races[] = {
    {LAYOUT_SPARSE, 0, "--mode hogwild --hot 0 --optimizer sgd"},
    {LAYOUT_SPARSE, 0, "--mode hogwild --optimizer sgd"},
    {LAYOUT_SPARSE, 0, "--mode locked --optimizer sgd --l1 1e-3"},
    {LAYOUT_SPARSE, 0, "--mode hogwild --hot 0"},
    {LAYOUT_SPARSE, 3, "--mode hogwild --hot 0 --optimizer sgd"},
    {LAYOUT_DENSE, 0, "--mode hogwild --hot 0 --optimizer sgd --batch 1"},
};

START_TEST(automatic_rates_allow_for_the_delay)
{
    static const char *const teams[] = {
        "2 --simulate", "3 --simulate", "7 --simulate", "64 --simulate", "2", "3", "7", "64"};
    const struct dataset *data = overlapping_rows(races[_i].layout, races[_i].classes);
    const char *options = "--scale none --l2 1e-3 --epochs 10";
    const double alone = train(data, "%s %s", options, races[_i].options)->report.objective;

    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        const struct outcome *outcome =
            train(data, "%s %s --threads %s", options, races[_i].options, teams[i]);

        ck_assert_ptr_null(strstr(outcome->warnings.text, "blew up"));
        assert_near(outcome->report.objective, alone, 0.03 * alone);
    }
}

START_TEST(a_given_rate_is_not_damped)
{
    struct job job = job_of(overlapping_rows(LAYOUT_SPARSE, 0),
                            "--scale none --epochs 2 --threads 64 --simulate %s", races[0].options);

    job.settings.steps.rate = fit(job)->report.settings.steps.rate;
    assert_refused(job, DROVE_DIVERGED, "--lr");
}

/* Short of its margin the hinge has a slope of 1, and each weight is one row's alone. So every
 * visit moves it by the rate, times the share that a merge counts. */
START_TEST(no_merge_of_hot_weights_is_lost)
{
    static const size_t teams[] = {2, 3, 7, 64};
    const size_t rows = 2000;
    const double share = 1 / (1 + (double)(teams[_i] - 1) / (double)rows);
    const double *weights = linear_weights(
        train(one_feature_a_row(rows),
              PLAIN "--model svm --mode hogwild --hot %zu --period 1 --batch 1 --lr 1e-5 "
                    "--epochs 5 --threads %zu",
              rows, teams[_i]));

    for (size_t row = 0; row < rows; row++) {
        assert_near(weights[row], 5e-5 * share, 1e-9);
    }
}

TCase *delay_tests(void)
{
    TCase *tests = tcase_create("delay");

    tcase_add_loop_test(tests, automatic_rates_allow_for_the_delay, 0, COUNT_OF(races));
    tcase_add_test(tests, a_given_rate_is_not_damped);
    tcase_add_loop_test(tests, no_merge_of_hot_weights_is_lost, 0, 4);
    return tests;
}
