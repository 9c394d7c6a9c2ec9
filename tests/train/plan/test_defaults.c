/* An automatic rate has to give a good model on awkward data too. */
#include "support/training.h"
#include "train/plan/problem.h"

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

    assert_contains(worse->warnings.text, "a constant guess gets");
    ck_assert_uint_eq(better->warnings.count, 0);
}

START_TEST(a_network_that_only_improves_on_its_random_start_gets_a_warning)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 100, 8, .classes = 3});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.targets[row] = (float)(row % 3);
    }
    multiply_features(data, 1e3F);
    assert_contains(train(data, "--hidden 8 --scale none --epochs 1")->warnings.text,
                    "a constant guess gets 1.1;");
}

/* One row in a hundred is positive, so a constant gets the entropy 0.056, and no step log 2. */
START_TEST(the_constant_guess_knows_that_classes_are_uneven)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 300, 2, .classes = 2});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.targets[row] = row % 100 == 0 ? 1 : 0;
    }
    assert_contains(train(data, PLAIN "--lr 0.5 --batch all --epochs 2")->warnings.text,
                    "a constant guess gets 0.056;");
}

START_TEST(ratings_that_are_all_alike_get_a_warning)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_PAIRS, 100, 20, .noise = 0});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.targets[row] = 1;
    }
    assert_contains(train(data, "--model mf --epochs 1")->warnings.text, "every rating is 1,");
}

START_TEST(offsets_that_floats_cannot_carry_get_a_warning)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 100, 2, .noise = 0});

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.values[2 * row + 1] += 1.7e12F;
        data->rows.targets[row] += 1.7e9F;
    }

    const struct outcome *outcome = train(data, "--epochs 1");

    assert_contains(outcome->warnings.text, "feature 1 stays so near 1.7e+12");
    assert_contains(outcome->warnings.text, "the labels stay so near 1.7e+09");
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

START_TEST(pca_finds_the_same_span_with_an_adaptive_optimiser)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 256, .features = 4});

    for (size_t i = 0; i < 4 * data->rows.count; i += 4) {
        data->rows.values[i + 1] += 10 * data->rows.values[i];
        data->rows.values[i + 2] += 3 * data->rows.values[i];
    }

    const char *pca = "--model pca --rank 1 --epochs 30";
    const double plain = train(data, "%s", pca)->report.objective;

    assert_near(train(data, "%s --optimizer %s", pca, adaptive[_i])->report.objective, plain,
                0.02 * plain);
}

START_TEST(a_strong_penalty_does_not_blow_up_a_factorisation)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_PAIRS, 600, .features = 40});

    ck_assert_uint_eq(train(data, "--rank 2 --l2 1000 --epochs 3")->warnings.count, 0);
}

START_TEST(the_reported_rate_is_the_one_that_a_retreat_left)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 40, .features = 500});
    const struct outcome *outcome = train(data, "--schedule constant --epochs 5");

    assert_contains(outcome->warnings.text, "going back");
    assert_near(outcome->report.settings.steps.rate, outcome->epochs[5].rate, 1e-8);
}

START_TEST(sparse_features_of_very_different_sizes_get_advice)
{
    struct dataset *data = one_feature_a_row(8);
    struct rows *rows = &data->rows;

    /* The same entries, as four rows of the first two features. */
    rows->count = 4;
    for (size_t entry = 0; entry < 8; entry++) {
        rows->starts[entry / 2 + 1] = entry + 1;
        rows->columns[entry] = entry % 2;
        rows->values[entry] = entry % 2 == 0 ? 1000 : 2;
    }
    assert_contains(train(data, "--epochs 1")->warnings.text, "500 times the size of others");
    ck_assert_uint_eq(train(data, "--epochs 1 --scale standard")->warnings.count, 0);
}

START_TEST(a_target_or_a_warm_up_that_the_run_does_not_reach_gets_a_warning)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 100, 3, .noise = 0.3});

    assert_contains(train(data, "--epochs 2 --warmup 500")->warnings.text, "--warmup is in epochs");
    assert_contains(train(data, "--epochs 2 --target-loss 1e-9")->warnings.text, "not reached");
    ck_assert_uint_eq(train(data, "--epochs 2 --warmup 1 --target-loss 9")->warnings.count, 0);
}

static size_t threads_on_128_cores(const struct dataset *data, const char *options)
{
    const struct job job = job_of(data, "%s", options);
    struct problem problem;
    drove_error error;

    ck_assert(drove_problem_prepare(&problem, &job, &error));

    const size_t threads =
        problem.settings.parallel.mode->choose_threads(&problem, 128, &job.warnings);

    drove_problem_free(&problem);
    return threads;
}

START_TEST(work_that_takes_turns_gets_fewer_threads)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_BYTES, 4000, 300, .classes = 3});
    const size_t by_clause = threads_on_128_cores(data, "--hidden 256 --batch 512 --reduce clause");
    const size_t locked = threads_on_128_cores(data, "--hidden 256 --batch 32 --mode locked");

    ck_assert_uint_gt(by_clause, 1);
    ck_assert_uint_lt(4 * by_clause, threads_on_128_cores(data, "--hidden 256 --batch 512"));
    ck_assert_uint_gt(locked, 1);
    ck_assert_uint_lt(4 * locked,
                      threads_on_128_cores(data, "--hidden 256 --batch 32 --mode hogwild"));
}

START_TEST(a_tiny_dense_model_gets_a_thread_for_each_block_of_rows)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, 4000, 50, .classes = 2});

    ck_assert_uint_eq(threads_on_128_cores(data, "--batch 255"), 1);
    ck_assert_uint_eq(threads_on_128_cores(data, "--batch 256"), 2);
    ck_assert_uint_eq(threads_on_128_cores(data, "--batch 1024"), 8);
    ck_assert_uint_eq(threads_on_128_cores(data, "--batch 256 --reduce clause"), 1);
}
END_TEST

TCase *defaults_tests(void)
{
    TCase *tests = tcase_create("defaults");

    tcase_add_loop_test(tests, long_rows_that_a_sample_misses_do_not_blow_up_least_squares, 0, 3);
    tcase_add_loop_test(tests, a_retreat_does_not_keep_weights_that_were_spoilt_unseen, 0, 2);
    tcase_add_loop_test(tests, an_adaptive_rate_follows_the_size_of_unscaled_values, 0,
                        COUNT_OF(adaptive));
    tcase_add_test(tests, an_adaptive_first_step_that_overshoots_is_no_blow_up);
    tcase_add_test(tests, a_users_rate_that_ends_worse_than_it_began_gets_a_warning);
    tcase_add_test(tests, a_network_that_only_improves_on_its_random_start_gets_a_warning);
    tcase_add_test(tests, the_constant_guess_knows_that_classes_are_uneven);
    tcase_add_test(tests, ratings_that_are_all_alike_get_a_warning);
    tcase_add_test(tests, offsets_that_floats_cannot_carry_get_a_warning);
    tcase_add_test(tests, a_network_gets_far_enough_on_a_few_rows);
    tcase_add_loop_test(tests, a_network_whose_workers_are_averaged_keeps_up, 0, 2);
    tcase_add_loop_test(tests, pca_finds_the_same_span_with_an_adaptive_optimiser, 0,
                        COUNT_OF(adaptive));
    tcase_add_test(tests, work_that_takes_turns_gets_fewer_threads);
    tcase_add_test(tests, a_tiny_dense_model_gets_a_thread_for_each_block_of_rows);
    tcase_add_test(tests, a_strong_penalty_does_not_blow_up_a_factorisation);
    tcase_add_test(tests, the_reported_rate_is_the_one_that_a_retreat_left);
    tcase_add_test(tests, sparse_features_of_very_different_sizes_get_advice);
    tcase_add_test(tests, a_target_or_a_warm_up_that_the_run_does_not_reach_gets_a_warning);
    return tests;
}
