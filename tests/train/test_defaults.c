/* An automatic rate has to give a good model on awkward data too. */
#include "support/training.h"

#include <math.h>

static const char *const adaptive[] = {"adagrad", "rmsprop", "adadelta", "adam", "nadam"};

/* The first feature is 0 but in a few rows, which a sample is unlikely to hold. */
static const struct dataset *with_outliers(void)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 6000, 4, .noise = 0.1});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.values[4 * row] = row % 2000 == 7 ? 1 : 0;
    }
    return data;
}

START_TEST(long_rows_that_a_sample_misses_do_not_blow_up_least_squares)
{
    static const char *const ways[] = {"--optimizer sgd", "--optimizer momentum", "--precondition"};
    const struct outcome *outcome = train(with_outliers(), "--batch 4 --epochs 4 %s", ways[_i]);
    const struct outcome *exact = train(with_outliers(), "--batch all --optimizer sgd");

    ck_assert_uint_eq(outcome->warnings.count, 0);
    assert_near(outcome->report.objective, exact->report.objective, 0.05);
}

/* The outliers' weight runs away where the probe's rows cannot see it. In file order the last of
 * them ends the epoch, so the epoch's own loss does not show it either. */
START_TEST(a_retreat_does_not_keep_weights_that_were_spoilt_unseen)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 6000, 4, .noise = 0.1});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.values[4 * row] = row + 1 == data->rows.count ? 1e5F : 0;
    }

    const struct outcome *outcome =
        train(data, "--scale none --sampling file --batch 8 --epochs 3 --threads %d", 1 + 2 * _i);

    assert_contains(outcome->warnings.text, "starting again from epoch 1");
    ck_assert_double_lt(outcome->report.objective, 1.5);
}

START_TEST(an_adaptive_rate_follows_the_size_of_unscaled_values)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 300, 5, .noise = 0.1});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.targets[row] *= 1e4F;
    }

    const struct outcome *outcome =
        train(data, "--scale none --l2 0 --epochs 20 --optimizer %s", adaptive[_i]);

    assert_near(sqrt(2 * outcome->report.objective), 1e3, 200);
}

START_TEST(an_adaptive_first_step_that_overshoots_is_no_blow_up)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 200, 200, .classes = 3});

    for (size_t i = 0; i < 200 * data->rows.count; i++) {
        data->rows.values[i] += 2;
    }

    const struct outcome *outcome = train(data, "--scale none --batch all");

    ck_assert_uint_eq(outcome->warnings.count, 0);
    ck_assert_double_lt(outcome->report.objective, log(3) / 2);
}

START_TEST(a_users_rate_that_ends_worse_than_it_began_gets_a_warning)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 300, 1, .noise = 0.1});
    const struct outcome *worse = train(data, PLAIN "--lr 3 --batch all --epochs 1");
    const struct outcome *better = train(data, PLAIN "--lr 1 --batch all --epochs 1");

    assert_contains(worse->warnings.text, "having learnt nothing; the rate 3 may be too high");
    ck_assert_uint_eq(better->warnings.count, 0);
}

START_TEST(a_network_gets_far_enough_on_a_few_rows)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 12, 2, .noise = 0});

    ck_assert_double_lt(train(data, "--hidden 16 --l2 0")->report.objective, 0.02);
}

START_TEST(a_network_whose_workers_are_averaged_keeps_up)
{
    static const char *const ways[] = {"local", "hogwild"};
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 1000, 8, .classes = 3});
    const char *network = "--hidden 8 --epochs 20";
    const struct outcome *team =
        train(data, "%s --mode %s --threads 7 --simulate", network, ways[_i]);
    const struct outcome *plain =
        train(data, "%s --mode %s --threads 7 --simulate --lr %g", network, ways[_i],
              train(data, "%s", network)->report.settings.steps.rate);

    ck_assert_double_lt(team->report.objective, 0.8 * plain->report.objective);
}

TCase *defaults_tests(void)
{
    TCase *tests = tcase_create("defaults");

    tcase_add_loop_test(tests, long_rows_that_a_sample_misses_do_not_blow_up_least_squares, 0, 3);
    tcase_add_loop_test(tests, a_retreat_does_not_keep_weights_that_were_spoilt_unseen, 0, 2);
    tcase_add_loop_test(tests, an_adaptive_rate_follows_the_size_of_unscaled_values, 0,
                        COUNT_OF(adaptive));
    tcase_add_test(tests, an_adaptive_first_step_that_overshoots_is_no_blow_up);
    tcase_add_test(tests, a_users_rate_that_ends_worse_than_it_began_gets_a_warning);
    tcase_add_test(tests, a_network_gets_far_enough_on_a_few_rows);
    tcase_add_loop_test(tests, a_network_whose_workers_are_averaged_keeps_up, 0, 2);
    return tests;
}
