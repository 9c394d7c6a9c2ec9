#include "study/samples.h"
#include "study/scale/sweep.h"

#include <math.h>

#define AXIS(name, ...)                                                                           \
    {                                                                                             \
        name, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *), (const char *const[]) \
        {                                                                                         \
            __VA_ARGS__                                                                           \
        }                                                                                         \
    }

static struct sweep planned(const struct sweep_request *request)
{
    struct sweep sweep;
    drove_error error;

    assert_succeeds(drove_sweep_plan(request, &sweep, &error), error);
    return sweep;
}

static struct sweep swept(const struct sample *sample, struct sweep_request request)
{
    request.options = &sample->options;
    request.job = &sample->inputs.job;
    request.repeats = 1;

    struct sweep sweep = planned(&request);
    drove_error error;

    assert_succeeds(drove_sweep_run(&request, &sweep, &error), error);
    return sweep;
}

START_TEST(an_option_multiplies_only_the_rows_of_its_own_mode)
{
    const struct drove_options options = drove_default_options();
    const struct sweep_request request = {
        .options = &options,
        .grid = {4,
                 {AXIS("reduce", "ordered", "clause"), AXIS("threads", "4", "1", "4"),
                  AXIS("mode", "sync", "hogwild", "locked"), AXIS("hot", "0", "8", "auto")}},
        .repeats = 1,
    };
    struct sweep sweep = planned(&request);

    ck_assert_uint_eq(sweep.count, (size_t)2 * (2 + 3 + 1));
    for (size_t i = 0; i < sweep.count; i++) {
        ck_assert_uint_eq(sweep.settings[i].options.train.parallel.threads, i % 2 == 0 ? 1 : 4);
        ck_assert_uint_eq(sweep.settings[i].serial, i - i % 2);
    }
    ck_assert_int_eq(sweep.settings[2].options.train.parallel.reduction, REDUCE_CLAUSE);
    ck_assert_uint_eq(sweep.settings[6].options.train.parallel.hot, 8);
    ck_assert_uint_eq(sweep.settings[10].options.train.parallel.hot, options.train.parallel.hot);
    drove_sweep_free(&sweep);
}
END_TEST

static void give_timings(struct setting *setting, const double seconds[3], double last_loss)
{
    for (size_t r = 0; r < 3; r++) {
        struct moment *moments = calloc(2, sizeof *moments);

        moments[0] = (struct moment){seconds[r], 1.005};
        moments[1] = (struct moment){2 * seconds[r], last_loss};
        setting->timings[r] = (struct timing){
            .threads = setting->options.train.parallel.threads,
            .rows = 1000,
            .seconds_per_epoch = seconds[r],
            .objective = last_loss,
            .moments = moments,
            .moment_count = 2,
        };
    }
}

START_TEST(conclusions_follow_from_the_median_timings)
{
    const struct drove_options options = drove_default_options();
    const struct sweep_request request = {
        .options = &options,
        .grid = {2, {AXIS("threads", "1", "4", "8"), AXIS("mode", "hogwild")}},
        .repeats = 3};
    struct sweep sweep = planned(&request);
    const struct setting *four = &sweep.settings[1];
    const struct setting *eight = &sweep.settings[2];

    give_timings(&sweep.settings[0], (const double[]){9, 6, 5}, 0.5);
    give_timings(&sweep.settings[1], (const double[]){2, 1, 4}, 0.504);
    give_timings(&sweep.settings[2], (const double[]){1, 1, 1}, 0.506);
    drove_sweep_summarise(&sweep, NAN, 4);

    ck_assert_double_eq_tol(sweep.target, 0.505, 1e-12);
    ck_assert_double_eq(four->examples_per_second, 500);
    ck_assert_double_eq(four->spread, 1.5);
    ck_assert_double_eq_tol(four->speedup, 3, 1e-12);
    ck_assert_double_eq_tol(four->efficiency, 0.75, 1e-12);
    ck_assert_double_eq(four->epochs_to_target, 2);
    ck_assert_double_eq(four->seconds_to_target, 4);
    ck_assert(!four->oversubscribed && eight->oversubscribed);
    ck_assert_double_nan(eight->seconds_to_target);
    ck_assert_uint_eq(sweep.best, 1);

    drove_sweep_summarise(&sweep, 1.01, 4);
    ck_assert_uint_eq(sweep.best, 2);
    drove_sweep_free(&sweep);
}
END_TEST

START_TEST(each_setting_is_the_run_that_training_makes)
{
    struct sample sample;
    struct predictor predictor;
    struct report report;
    drove_error error;

    make_sample(&sample, sparse_shape(512, 2), "epochs=3 batch=128");
    assert_succeeds(drove_train(&sample.inputs.job, &predictor, &report, &error), error);

    struct sweep sweep =
        swept(&sample, (struct sweep_request){
                           .grid = {2, {AXIS("threads", "3", "7", "64"), AXIS("mode", "sync")}}});

    ck_assert_uint_eq(sweep.count, 4);
    for (size_t i = 0; i < sweep.count; i++) {
        const struct timing *run = sweep.settings[i].median;
        double shares = 0;

        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            shares += run->shares[phase];
        }
        ck_assert_double_eq_tol(shares, 1, 1e-9);
        ck_assert_int_eq(sweep.settings[i].listed, i > 0);
        ck_assert_uint_eq(run->moment_count, 3);
        ck_assert_double_eq(run->objective, report.objective);
        ck_assert_double_eq(run->moments[2].loss, report.objective);
    }
    drove_sweep_free(&sweep);
    drove_predictor_free(&predictor);
    free_sample(&sample);
}
END_TEST

START_TEST(weak_scaling_gives_each_thread_the_same_work)
{
    struct sample sample;

    make_sample(&sample, sparse_shape(1000, 2), "epochs=2 batch=50");

    struct sweep sweep = swept(
        &sample, (struct sweep_request){
                     .grid = {2, {AXIS("threads", "1", "3"), AXIS("mode", "sync", "hogwild")}},
                     .row_counts = (const size_t[]){600},
                     .row_count_count = 1,
                     .weak = true});

    ck_assert(sweep.by_validation);
    ck_assert_uint_eq(sweep.settings[0].median->rows, 200);
    ck_assert_uint_eq(sweep.settings[1].median->rows, 600);
    ck_assert_uint_eq(sweep.settings[1].median->batch, 150);
    ck_assert_uint_eq(sweep.settings[3].median->batch, 50);
    ck_assert_double_lt(sweep.settings[1].median->validation_loss, log(2));
    drove_sweep_free(&sweep);
    free_sample(&sample);
}
END_TEST

START_TEST(simulated_workers_have_staleness_and_no_speedup)
{
    struct sample sample;

    make_sample(&sample, sparse_shape(4096, 2), "epochs=2 batch=1 simulate=true");

    struct sweep sweep = swept(
        &sample,
        (struct sweep_request){.grid = {2, {AXIS("threads", "64"), AXIS("mode", "hogwild")}}});
    const struct setting *many = &sweep.settings[1];

    ck_assert_double_nan(many->speedup);
    ck_assert(!many->oversubscribed);
    ck_assert_double_gt(many->median->staleness, 16);
    drove_sweep_free(&sweep);
    free_sample(&sample);
}
END_TEST

START_TEST(a_setting_that_diverges_is_marked_and_never_best)
{
    struct sample sample;

    make_sample(&sample, dense_shape(512, 0), "epochs=5 optimizer=sgd lr=0.01 base-batch=1");

    struct sweep sweep = swept(
        &sample,
        (struct sweep_request){.grid = {2, {AXIS("threads", "1"), AXIS("batch", "256", "1")}}});

    ck_assert_int_eq(sweep.settings[0].outcome.status, DROVE_DIVERGED);
    ck_assert_ptr_null(sweep.settings[0].median);
    ck_assert_uint_eq(sweep.best, 1);
    drove_sweep_free(&sweep);
    free_sample(&sample);
}
END_TEST

TCase *sweep_tests(void)
{
    TCase *tests = tcase_create("sweep");

    tcase_add_test(tests, an_option_multiplies_only_the_rows_of_its_own_mode);
    tcase_add_test(tests, conclusions_follow_from_the_median_timings);
    tcase_add_test(tests, each_setting_is_the_run_that_training_makes);
    tcase_add_test(tests, weak_scaling_gives_each_thread_the_same_work);
    tcase_add_test(tests, simulated_workers_have_staleness_and_no_speedup);
    tcase_add_test(tests, a_setting_that_diverges_is_marked_and_never_best);
    return tests;
}
