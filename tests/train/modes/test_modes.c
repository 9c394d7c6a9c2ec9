/* Every way of sharing an epoch among workers. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define L2 0.01

static const char *const modes[] = {
    "--mode sync",
    "--mode sync --reduce clause",
    "--mode hogwild",
    "--mode hogwild --hot 0",
    "--mode hogwild --hot 5 --period 4",
    "--mode locked",
    "--mode local",
    "--mode local --period 3",
    "--mode local --period 3 --elastic 0.9",
    "--mode downpour --clip 0",
    "--mode downpour --clip 0 --fetch 2 --push 1",
};

#define FIRST_ASYNCHRONOUS 2

static const char *const teams[] = {"--threads 1", "--threads 3", "--threads 7",
                                    "--threads 64 --simulate"};

/* The bowl's first visits are the probe's, so the count starts when the first epoch ends. */
static void count_visits(void *context, const struct progress *progress, struct steering *steering)
{
    const struct bowl *bowl = context;

    (void)steering;
    for (size_t row = 0; progress->epoch_ended && row < bowl->model.rows; row++) {
        const unsigned visits = atomic_exchange(&bowl->visits[row], 0);

        if (progress->epoch > 1 && visits != 1) {
            ck_abort_msg("epoch %zu met row %zu %u times", progress->epoch, row, visits);
        }
    }
}

START_TEST(every_row_is_used_once_an_epoch)
{
    static const char *const batches[] = {"1", "37", "all"};
    struct bowl *bowl = bowl_of(generate((struct data_shape){LAYOUT_DENSE, 307, .features = 2}));

    for (size_t trial = 0; trial <= COUNT_OF(teams) * COUNT_OF(batches); trial++) {
        const size_t team = trial / COUNT_OF(batches);
        const bool is_crowd = team == COUNT_OF(teams);
        struct job job = job_of(NULL, PLAIN "--lr 0.01 --epochs 3 %s %s --batch %s", modes[_i],
                                is_crowd ? "--threads 64" : teams[team],
                                is_crowd ? "100" : batches[trial % COUNT_OF(batches)]);

        job.observer = (struct observer){count_visits, bowl};
        ck_assert_uint_eq(fit(in_bowl(bowl, job))->report.epochs, 3);
    }
}

/* Short of its margin the hinge has a slope of 1, so each weight counts its own row's visits. */
START_TEST(a_built_in_model_meets_every_row_once_an_epoch)
{
    static const char *const sharing[] = {"", "--reduce clause", "--mode hogwild --hot 0",
                                          "--mode locked"};
    const struct dataset *sparse = one_feature_a_row(120);

    for (size_t i = 0; i < 2 * COUNT_OF(sharing); i++) {
        const bool is_dense = i % 2 == 1;
        const double *weights = linear_weights(
            train(is_dense ? densified(sparse) : sparse,
                  PLAIN "--model svm --lr 0.008 --batch 8 --epochs 3 --threads 7 %s %s",
                  sharing[i / 2], i / 2 >= FIRST_ASYNCHRONOUS ? "--simulate" : ""));

        for (size_t row = 0; row < sparse->rows.count; row++) {
            assert_near(weights[row], 0.003, 1e-8);
        }
    }
}

START_TEST(every_mode_reaches_the_optimum)
{
    const enum layout layout = _i % 2 == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
    const size_t features = layout == LAYOUT_SPARSE ? 40 : 6;
    const struct dataset *data =
        generate((struct data_shape){layout, 3000, features, .classes = 2, .noise = 1});
    const double least = reference_objective(data, reference_optimum(data, L2), L2);

    for (size_t team = 0; team < COUNT_OF(teams); team++) {
        const struct outcome *outcome =
            train(data, "--l2 %g --scale none --epochs 8 --batch %d %s %s", L2,
                  _i / 2 < FIRST_ASYNCHRONOUS ? 100 : 2, modes[_i / 2], teams[team]);
        const double objective = reference_objective(data, linear_weights(outcome), L2);

        assert_near(outcome->report.objective, objective, 1e-6);
        ck_assert_msg(objective < least + 3e-3, "%s %s: %g above the optimum", modes[_i / 2],
                      teams[team], objective - least);
    }
}

START_TEST(a_callers_model_reaches_its_optimum_in_every_mode)
{
    struct dataset *centres = generate((struct data_shape){LAYOUT_DENSE, 2000, .features = 3});
    double means[3] = {0};

    for (size_t i = 0; i < 3 * centres->rows.count; i++) {
        centres->rows.values[i] += (float)(i % 3);
        means[i % 3] += centres->rows.values[i] / (double)centres->rows.count;
    }
    for (size_t team = 0; team < COUNT_OF(teams); team++) {
        const struct outcome *outcome = fit(in_bowl(
            bowl_of(centres),
            job_of(NULL, PLAIN "--l2 0.25 --schedule linear --lr 0.03 --epochs 12 --batch %d %s %s",
                   _i < FIRST_ASYNCHRONOUS ? 40 : 1, modes[_i], teams[team])));

        for (size_t j = 0; j < 3; j++) {
            assert_near(parameters_of(outcome)[j], means[j] / 1.25, 0.1);
        }
    }
}

static const struct {
    struct data_shape shape;
    const char *options;
} problems[] = {
    {{LAYOUT_SPARSE, 203, 300, 2, .noise = 0.5}, "--optimizer sgd"},
    {{LAYOUT_SPARSE, 203, 300, 4, .noise = 0.5}, "--optimizer momentum --clip 0.1 --noise 1e-4"},
    {{LAYOUT_SPARSE, 203, 300, .weighted = true}, "--precondition --l1 1e-3"},
    {{LAYOUT_SPARSE, 203, 300, 3, .noise = 0.5},
     "--model mlp --hidden 9 --activation tanh --optimizer nesterov"},
    {{LAYOUT_BYTES, 203, 90, 3, .noise = 0.5},
     "--model mlp --hidden 20 --activation tanh --optimizer adadelta --warmup 1"},
    {{LAYOUT_DENSE, 203, 30, .noise = 0.5}, "--optimizer adam --sampling replace"},
    {{LAYOUT_PAIRS, 203, 70, .noise = 0.5}, "--rank 5"},
};

START_TEST(the_clause_agrees_with_the_ordered_reduction)
{
    static const size_t threads[] = {1, 2, 3, 7, 64};
    const struct dataset *data = generate(problems[_i].shape);
    struct job job = job_of(data, "--batch 50 --epochs 2 %s", problems[_i].options);
    const struct outcome *ordered = fit(job);

    job.settings.parallel.reduction = REDUCE_CLAUSE;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        job.settings.parallel.threads = threads[i];
        assert_near(distance_between(ordered, fit(job)), 0, 1e-5);
    }
}

START_TEST(one_asynchronous_worker_matches_sync)
{
    static const char *const asynchronous[] = {"hogwild", "hogwild --hot 20", "locked", "local"};
    const struct dataset *data = generate(problems[_i].shape);

    for (int batch = 1; batch < 20; batch += 12) {
        struct job job = job_of(data, "--batch %d --epochs 2 %s", batch, problems[_i].options);
        const struct outcome *sync = fit(job);

        for (size_t i = 0; i < COUNT_OF(asynchronous); i++) {
            job.settings.parallel = job_of(data, "--mode %s", asynchronous[i]).settings.parallel;
            if (job.settings.objective.l1 == 0 || job.settings.parallel.hot == HOT_AUTO) {
                assert_near(distance_between(sync, fit(job)), 0, 2e-5);
            }
        }
    }
}

START_TEST(a_simulation_repeats_exactly)
{
    const struct dataset *data = generate(problems[_i].shape);

    for (size_t mode = FIRST_ASYNCHRONOUS; mode < COUNT_OF(modes); mode++) {
        struct job job = job_of(data, "--batch 2 --epochs 2 --threads 7 --simulate %s --l1 0 %s",
                                problems[_i].options, modes[mode]);
        const struct outcome *first = fit(job);

        job.measures.time_shares = true;
        assert_same_bits(first, fit(job), modes[mode]);
        job.settings.parallel.threads = 3;
        ck_assert_double_gt(distance_between(first, fit(job)), 0);
    }
}

START_TEST(real_replicas_equal_simulated_ones)
{
    const struct dataset *data = generate(problems[_i].shape);

    for (int threads = 3; threads <= 7; threads += 4) {
        struct job job =
            job_of(data, "--mode local --batch 3 --period 4 --epochs 2 --threads %d %s", threads,
                   problems[_i].options);

        job.settings.parallel.elastic = threads == 7 ? 0.5 : 0;

        const struct outcome *real = fit(job);

        job.settings.parallel.simulate = true;
        assert_same_bits(real, fit(job), problems[_i].options);
    }
}

START_TEST(replicas_that_meet_after_each_step_make_one_large_batch)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 210, 9, .classes = 3});
    const struct outcome *local =
        train(data, PLAIN "--lr 0.3 --epochs 2 --mode local --threads 7 --batch 5 --period 1");

    assert_near(distance_between(local, train(data, PLAIN "--lr 0.3 --epochs 2 --batch 35")), 0,
                1e-5);
}

START_TEST(a_simulated_read_is_stale_by_every_other_worker)
{
    static const size_t workers[] = {1, 3, 7, 64};
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 64 * 256, 8, .classes = 2});

    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        struct job job = job_of(data, "--mode hogwild --hot 0 --batch 1 --epochs 1 --simulate");
        const double others = (double)workers[i] - 1;
        double total = 0;

        job.settings.parallel.threads = workers[i];
        job.measures.time_shares = true;

        const struct report *report = &fit(job)->report;

        assert_near(report->staleness, others, others * 0.1);
        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            total += report->shares[phase];
        }
        assert_near(total, 1, 1e-9);
    }
}

START_TEST(networks_and_factors_learn_in_every_mode)
{
    static const struct data_shape shapes[] = {
        {LAYOUT_SPARSE, 1500, 30, .classes = 3},
        {LAYOUT_DENSE, 1500, 8, .classes = 3},
        {LAYOUT_PAIRS, 3000, .features = 60},
    };

    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const bool rates = shapes[i].layout == LAYOUT_PAIRS;
        struct job job = job_of(generate(shapes[i]), "%s --threads 3 --epochs 12 %s", modes[_i],
                                rates ? "--rank 3 --l2 0.01" : "--model mlp --hidden 8 --lr 0.02");

        /* Having learnt nothing would cost about 0.35 on the ratings, and 1 on the classes. */
        ck_assert_double_lt(fit(job)->report.objective, rates ? 0.1 : 0.45);
    }
}

TCase *modes_tests(void)
{
    TCase *tests = tcase_create("modes");

    tcase_add_loop_test(tests, every_row_is_used_once_an_epoch, 0, COUNT_OF(modes));
    tcase_add_test(tests, a_built_in_model_meets_every_row_once_an_epoch);
    tcase_add_loop_test(tests, every_mode_reaches_the_optimum, 0, 2 * COUNT_OF(modes));
    tcase_add_loop_test(tests, a_callers_model_reaches_its_optimum_in_every_mode, 0,
                        COUNT_OF(modes));
    tcase_add_loop_test(tests, the_clause_agrees_with_the_ordered_reduction, 0, COUNT_OF(problems));
    tcase_add_loop_test(tests, one_asynchronous_worker_matches_sync, 0, COUNT_OF(problems));
    tcase_add_loop_test(tests, a_simulation_repeats_exactly, 0, COUNT_OF(problems));
    tcase_add_loop_test(tests, real_replicas_equal_simulated_ones, 0, COUNT_OF(problems));
    tcase_add_test(tests, replicas_that_meet_after_each_step_make_one_large_batch);
    tcase_add_test(tests, a_simulated_read_is_stale_by_every_other_worker);
    tcase_add_loop_test(tests, networks_and_factors_learn_in_every_mode, 0, COUNT_OF(modes));
    return tests;
}
