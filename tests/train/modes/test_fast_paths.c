/* The routes that exist only for speed must not change the result. */
#include "support/training.h"

#include <math.h>

/* Enough for the fused step, and not a whole number of its blocks. */
#define MANY_RATINGS 66000

/* A simulation takes the general step. Its order of the ratings differs, so only the ends agree. */
START_TEST(fused_rating_steps_learn_what_general_ones_do)
{
    static const size_t threads[] = {1, 3, 7, 64};
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_PAIRS, MANY_RATINGS, 2000, .noise = 0.3});
    struct job job =
        job_of(data, "--mode hogwild --hot 0 --rank 4 --l2 0.02 --epochs 8 --threads 1");

    job.settings.parallel.simulate = true;

    const double general = fit(job)->report.objective;

    job.settings.parallel.simulate = false;
    job.settings.parallel.threads = threads[_i];
    job.measures.time_shares = job.measures.gradient_norm = _i % 2 == 1;
    ck_assert_double_lt(general, 0.2);
    assert_near(fit(job)->report.objective, general, 0.05 * general);
}

static void keep_loss(void *context, const struct progress *progress, struct steering *steering)
{
    (void)steering;
    if (progress->epoch_ended) {
        *(double *)context = progress->loss;
    }
}

/* With next to no rate, an epoch's loss is the mean over all ratings only if each was met once. */
START_TEST(fused_rating_steps_meet_every_rating_once)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_PAIRS, MANY_RATINGS, 2000, .noise = 0.3});
    struct job job =
        job_of(data, "--mode hogwild --rank 4 --l2 0 --lr 1e-12 --epochs 2 --threads 3");
    double loss = NAN;

    job.settings.parallel.period = 700;
    job.measures.gradient_norm = _i == 1;
    job.observer = (struct observer){keep_loss, &loss};

    const double objective = fit(job)->report.objective;

    assert_near(loss, objective, 1e-6 * objective);
}

/* Every third row gets a small value for every fourth feature, which makes it long enough to be
 * split at the hot boundary. */
static void lengthen_some_rows(struct dataset *data)
{
    const struct dataset *before = densified(data);
    struct rows *rows = &data->rows;
    size_t end = 0;

    for (size_t row = 0; row < rows->count; row++) {
        for (uint32_t j = 0; j < data->schema.features; j++) {
            const double value = feature_at(before, row, j);

            if (value != 0 || (row % 3 == 0 && (j + row) % 4 == 0)) {
                rows->columns[end] = j;
                rows->values[end++] = value != 0 ? (float)value : 0.1F;
            }
        }
        rows->starts[row + 1] = end;
    }
}

/* A clip, though it is never reached, takes the general step. */
static void assert_fused_steps_equal_general_ones(const struct dataset *data, size_t workers,
                                                  size_t hot)
{
    struct job job =
        job_of(data, "--mode hogwild --optimizer sgd --batch 1 --l2 0.05 --epochs 2 --simulate");

    job.settings.parallel.threads = workers;
    job.settings.parallel.hot = hot;
    job.measures.gradient_norm = true;

    const struct outcome *fused = fit(job);

    job.settings.steps.clip = 1e30;

    const struct outcome *general = fit(job);
    const double norm = general->epochs[2].gradient_norm;

    assert_near(distance_between(fused, general), 0, 2e-5);
    assert_near(fused->epochs[2].gradient_norm, norm, 1e-4 * norm);
}

START_TEST(steps_on_one_row_equal_general_ones_among_stale_workers)
{
    static const size_t teams[] = {3, 7, 64};
    static const size_t hot_features[] = {0, 20, 300};
    struct dataset *data = generate((struct data_shape){LAYOUT_SPARSE, 900, 300, _i == 0 ? 2 : 0,
                                                        .noise = 0.5, .weighted = true});

    lengthen_some_rows(data);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        for (size_t j = 0; j < COUNT_OF(hot_features); j++) {
            assert_fused_steps_equal_general_ones(data, teams[i], hot_features[j]);
        }
    }
}

static const struct {
    struct data_shape shape;
    const char *options;
} observed[] = {
    {{LAYOUT_SPARSE, 900, 300, 2, .noise = 0.5}, "--mode hogwild --optimizer sgd --batch 1"},
    {{LAYOUT_SPARSE, 900, 300, 2, .noise = 0.5}, "--mode local --optimizer sgd --threads 3"},
    {{LAYOUT_SPARSE, 900, 300, 2, .noise = 0.5}, "--threads 3"},
    {{LAYOUT_PAIRS, MANY_RATINGS, 2000, .noise = 0.3}, "--mode hogwild --rank 4"},
};

START_TEST(observing_a_run_changes_no_bit)
{
    struct job job = job_of(generate(observed[_i].shape), "--epochs 2 %s", observed[_i].options);
    const struct outcome *unobserved = fit(job);

    job.measures = (struct measures){true, true, true};
    assert_same_bits(unobserved, fit(job), observed[_i].options);
}

START_TEST(fused_rating_steps_estimate_the_general_gradient_norm)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_PAIRS, MANY_RATINGS, 2000, .noise = 0.3});
    struct job job = job_of(data, "--mode hogwild --rank 4 --epochs 1");

    job.measures.gradient_norm = true;

    const double sampled = fit(job)->epochs[1].gradient_norm;

    job.settings.parallel.simulate = true;
    assert_near(sampled, fit(job)->epochs[1].gradient_norm, 0.25 * sampled);
}

static const char *const wide_networks[] = {
    "--hidden 128",
    "--hidden 136,126,5 --activation tanh --optimizer momentum --l1 1e-4 --average",
};

/* A clip, though it is never reached, keeps the weights flat and shares the batch by rows. */
START_TEST(sharing_by_columns_gives_the_bits_of_sharing_by_rows)
{
    const struct dataset *data = generate(
        (struct data_shape){_i == 0 ? LAYOUT_BYTES : LAYOUT_DENSE, 50, 131, 3, .noise = 0.5});
    struct job job = job_of(data, "--epochs 2 --batch 19 --threads 7 %s", wide_networks[_i]);
    const struct outcome *by_columns = fit(job);

    job.settings.steps.clip = 1e30;
    assert_same_bits(by_columns, fit(job), wide_networks[_i]);
}

static const char *default_optimizer(const struct dataset *data, const char *mode)
{
    return train(data, "--epochs 1 --threads 1 --mode %s", mode)
        ->report.settings.steps.optimizer->name;
}

START_TEST(racing_takes_plain_descent_only_on_wide_rows_of_one_length)
{
    struct dataset *wide = generate((struct data_shape){LAYOUT_SPARSE, 100, 300, 2, .noise = 0.5});
    struct rows *rows = &wide->rows;

    for (size_t row = 0; row < rows->count; row++) {
        for (uint64_t i = rows->starts[row]; i < rows->starts[row + 1]; i++) {
            rows->values[i] = 1 / sqrtf((float)(rows->starts[row + 1] - rows->starts[row]));
        }
    }
    ck_assert_str_eq(default_optimizer(wide, "hogwild"), "sgd");
    ck_assert_str_eq(default_optimizer(wide, "local"), "adagrad");
    ck_assert_str_eq(default_optimizer(wide, "sync"), "adagrad");

    rows->values[0] = 30;
    ck_assert_str_eq(default_optimizer(wide, "hogwild"), "adagrad");
}

TCase *fast_path_tests(void)
{
    TCase *tests = tcase_create("fast_paths");

    tcase_add_loop_test(tests, fused_rating_steps_learn_what_general_ones_do, 0, 4);
    tcase_add_loop_test(tests, fused_rating_steps_meet_every_rating_once, 0, 2);
    tcase_add_loop_test(tests, steps_on_one_row_equal_general_ones_among_stale_workers, 0, 2);
    tcase_add_loop_test(tests, observing_a_run_changes_no_bit, 0, COUNT_OF(observed));
    tcase_add_test(tests, fused_rating_steps_estimate_the_general_gradient_norm);
    tcase_add_loop_test(tests, sharing_by_columns_gives_the_bits_of_sharing_by_rows, 0,
                        COUNT_OF(wide_networks));
    tcase_add_test(tests, racing_takes_plain_descent_only_on_wide_rows_of_one_length);
    return tests;
}
