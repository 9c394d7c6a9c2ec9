/* The full-batch passes as a part of a run: when they happen, and what survives them. */
#include "support/fake_ranks.h"
#include "support/training.h"

#include <math.h>

/* Between them, these take every method. */
static const struct {
    struct data_shape shape;
    const char *options;
} runs[] = {
    {{LAYOUT_DENSE, 600, 9, 3, .noise = 1, .weighted = true}, "--holdout 0.2"},
    {{LAYOUT_BYTES, 200, 9, 2, .noise = 1}, "--model svm --tolerance 0.05"},
    {{LAYOUT_DENSE, 200, 12, 2, .noise = 1}, "--l1 0.02"},
    {{LAYOUT_SPARSE, 300, 2200, 2, .noise = 1}, ""},
    {{LAYOUT_SPARSE, 200, 2200, 2, .noise = 1}, "--model svm --tolerance 0.03"},
    {{LAYOUT_SPARSE, 200, 700, 0, .noise = 1}, "--l1 0.01"},
    {{LAYOUT_DENSE, 150, 70, 9, .noise = 1}, "--l2 0.05"},
    {{LAYOUT_DENSE, 300, 5, 3, .noise = 1}, "--model mlp --hidden 6 --optimizer lbfgs --epochs 8"},
    {{LAYOUT_DENSE, 6100, 3, 2, .noise = 0.3}, "--tolerance 1e-5"},
    {{LAYOUT_SPARSE, 100, 30, 2, .noise = 1}, "--epochs 2 --batch 50 --tolerance 1e-4"},
    {{LAYOUT_SPARSE, 300, 2200, .noise = 1}, "--model pca --rank 3 --tolerance 0.01"},
    {{LAYOUT_DENSE, 300, 40, .weighted = true}, "--model pca --holdout 0.2 --tolerance 0.01"},
};

static struct job job_at(int number)
{
    return job_of(generate(runs[number].shape), "%s", runs[number].options);
}

static const struct dataset *some_rows(void)
{
    return generate((struct data_shape){LAYOUT_SPARSE, 200, 20, 2, .noise = 1});
}

START_TEST(the_bits_do_not_depend_on_the_team)
{
    static const size_t teams[] = {2, 3, 7, 64};
    struct job job = job_at(_i);
    const struct outcome *alone = fit(job);

    ck_assert_uint_gt(alone->report.passes, 2);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        job.settings.parallel.threads = teams[i];
        assert_same_bits(alone, fit(job), runs[_i].options);
    }
}
END_TEST

START_TEST(a_run_that_is_broken_after_every_pass_ends_with_the_same_bits)
{
    const struct outcome *whole = fit(job_at(_i));
    const struct outcome *pieced = fit_in_pieces(job_at(_i));

    assert_same_bits(whole, pieced, runs[_i].options);
    ck_assert_uint_eq(pieced->report.passes, whole->report.passes);
    ck_assert_uint_eq(pieced->report.epochs, whole->report.epochs);
    ck_assert_int_eq(pieced->report.ending, whole->report.ending);
}
END_TEST

struct cluster {
    struct job job;
    const struct outcome *whole[3];
    const struct outcome *pieced[3];
};

static void train_whole_and_in_pieces(const struct ranks *ranks, void *context)
{
    struct cluster *cluster = context;
    struct job job = cluster->job;

    job.ranks = ranks;
    cluster->whole[ranks->index] = fit(job);
    cluster->pieced[ranks->index] = fit_in_pieces(job);
}

START_TEST(ranks_reach_the_same_optimum_and_resume_exactly)
{
    struct cluster cluster = {.job = job_at(_i)};

    cluster.job.settings.stop.holdout = 0;

    const struct report *alone = &fit(cluster.job)->report;

    run_on_ranks(3, train_whole_and_in_pieces, &cluster);
    for (size_t i = 0; i < 3; i++) {
        assert_same_bits(cluster.whole[0], cluster.whole[i], "between ranks");
        assert_same_bits(cluster.whole[0], cluster.pieced[i], "after resuming");
    }
    assert_near(cluster.whole[0]->report.objective / alone->objective, 1,
                alone->settings.stop.tolerance);

    /* One process goes on from where the ranks were. */
    cluster.job.resume_path = RUN_CHECKPOINT;
    ck_assert_double_le(fit(cluster.job)->report.objective,
                        alone->objective * (1 + alone->settings.stop.tolerance));
}
END_TEST

START_TEST(naming_a_step_or_a_stop_makes_an_experiment_unless_a_tolerance_is_given)
{
    static const char *const options[] = {
        "--optimizer adagrad", "--lr auto",    "--momentum 0.5",   "--schedule linear",
        "--warmup 0",          "--average",    "--clip 1",         "--noise 0.01",
        "--precondition",      "--batch 50",   "--base-batch 8",   "--sampling shuffle",
        "--epochs 2",          "--patience 0", "--target-loss 0",  "--mode sync",
        "--mode hogwild",      "--mode local", "--reduce ordered", "--simulate",
    };
    const struct dataset *data = generate((struct data_shape){LAYOUT_SPARSE, 50, 8, 2, .noise = 1});
    const struct report *plain = &train(data, "--seed 3 --l2 0.01")->report;

    ck_assert_int_eq(plain->ending, ENDED_AT_TOLERANCE);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const struct report *finished =
            &train(data, "--l2 0.01 --tolerance 1e-3 %s", options[i])->report;

        ck_assert_uint_eq(train(data, "%s", options[i])->report.passes, 0);
        ck_assert_uint_gt(finished->epochs, 0);
        ck_assert(finished->converged);
        assert_near(finished->objective, plain->objective, 1e-6);
    }
    assert_same_bits(train(data, "--tolerance off"), train(data, "--mode sync"), "off");
}
END_TEST

START_TEST(tall_data_starts_on_a_minibatch_and_ends_at_the_same_optimum)
{
    const enum layout layout = _i == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
    struct dataset *data = generate((struct data_shape){layout, 8000, 6, 3, .noise = 0.2});
    const bool has_outlier = _i == 2;

    for (size_t j = 0; has_outlier && j < 6; j++) {
        data->rows.values[j] *= -1e7F;
    }

    const struct outcome *started = train(data, "--scale none");
    const struct outcome *plain = train(data, "--scale none --optimizer lbfgs");

    ck_assert(started->report.converged && plain->report.converged);
    assert_near(started->report.objective / plain->report.objective, 1, 1e-6);
    if (!has_outlier) {
        ck_assert_uint_lt(started->report.passes, plain->report.passes);
        ck_assert_double_lt(started->epochs[1].objective, plain->epochs[1].objective);
    }
}
END_TEST

START_TEST(a_checkpoint_of_sgd_goes_on_as_sgd)
{
    struct job job = job_of(some_rows(), "--tolerance off --checkpoint " RUN_CHECKPOINT);

    job.observer.observe = interrupt_after_an_epoch;
    assert_refused(job, DROVE_INTERRUPTED, RUN_CHECKPOINT);
    assert_same_bits(train(job.training.data, "--resume " RUN_CHECKPOINT),
                     train(job.training.data, "--tolerance off"), "with no options");
    ck_assert(train(job.training.data, "--resume " RUN_CHECKPOINT " --mode sync --tolerance 1e-3")
                  ->report.converged);
}
END_TEST

START_TEST(a_run_that_stops_short_warns_and_keeps_its_best_model)
{
    const struct outcome *few = train(some_rows(), "--model svm --optimizer lbfgs --epochs 6");
    const struct outcome *late = train(some_rows(), "--max-seconds 1e-9");

    ck_assert_int_eq(few->report.ending, ENDED_ALL_PASSES);
    ck_assert(!few->report.converged);
    assert_contains(few->warnings.text, "not reached in 6 passes");
    for (size_t pass = 1; pass <= 6; pass++) {
        ck_assert_double_le(few->report.objective, few->epochs[pass].objective * (1 + 1e-6));
    }

    ck_assert_int_eq(late->report.ending, ENDED_OUT_OF_TIME);
    ck_assert_double_gt(late->report.gap, 1e-3);
    assert_contains(late->warnings.text, "was not reached in");
}
END_TEST

START_TEST(the_observer_sees_each_pass_as_an_epoch)
{
    const struct outcome *outcome = train(some_rows(), "--epochs 2 --tolerance 1e-3 --holdout 0.2");
    const size_t last = 2 + outcome->report.passes;

    for (size_t epoch = 1; epoch <= last; epoch++) {
        ck_assert_uint_eq(outcome->epochs[epoch].pass, epoch > 2 ? epoch - 2 : 0);
        ck_assert_double_gt(outcome->epochs[epoch].loss, 0);
        ck_assert_double_gt(outcome->epochs[epoch].validation_loss, 0);
    }
    ck_assert_double_eq(outcome->epochs[last].fraction, 1);
    ck_assert_double_eq(outcome->epochs[last].gap, outcome->report.gap);
    ck_assert_double_eq(outcome->epochs[last].objective, outcome->report.objective);
    ck_assert_double_eq(outcome->epochs[last].validation_loss, outcome->report.validation_loss);
}
END_TEST

START_TEST(lbfgs_finds_the_bottom_of_a_callers_bowl)
{
    const struct dataset *centres =
        generate((struct data_shape){LAYOUT_DENSE, 300, 6, .classes = 0});
    struct bowl *bowl = bowl_of(centres);

    for (size_t j = 0; j < 6; j++) {
        bowl->curvatures[j] = pow(3, (double)j);
    }

    const struct outcome *outcome =
        fit(in_bowl(bowl, job_of(centres, "--optimizer lbfgs --threads 3")));

    ck_assert(outcome->report.converged);
    ck_assert_double_nan(outcome->report.gap);
    for (size_t j = 0; j < 6; j++) {
        double mean = 0;

        for (size_t i = 0; i < 300; i++) {
            mean += feature_at(centres, i, j) / 300;
        }
        assert_near(parameters_of(outcome)[j], mean, 1e-3);
    }
}
END_TEST

START_TEST(an_offset_does_not_strengthen_the_default_penalty)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_SPARSE, 200, 4, 2, .noise = 0.3});
    const struct dataset *dense = densified(data);
    double objectives[2];

    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < 800; i++) {
            data->rows.starts[i / 4 + 1] = i + 1;
            data->rows.columns[i] = (uint32_t)(i % 4);
            data->rows.values[i] = dense->rows.values[i] + (round == 0 ? 0.5F : 1000);
        }
        objectives[round] = train(data, "--seed 1")->report.objective;
    }
    ck_assert_double_le(objectives[1], objectives[0] * 1.001);
}
END_TEST

START_TEST(what_no_solver_can_do_is_refused)
{
    const struct dataset *ratings =
        generate((struct data_shape){LAYOUT_PAIRS, 50, 10, .classes = 0});

    assert_refused(job_of(ratings, "--model mf --tolerance 0.01"), DROVE_BAD_OPTION, "only SGD");
    assert_refused(job_of(some_rows(), "--model mlp --optimizer lbfgs --l1 0.1"), DROVE_BAD_OPTION,
                   "--l1");
    assert_refused(job_of(some_rows(), "--optimizer lbfgs --tolerance off"), DROVE_BAD_OPTION,
                   "off");
    assert_contains(train(some_rows(), "--optimizer lbfgs --lr 3")->warnings.text, "no effect");
}
END_TEST

TCase *finish_tests(void)
{
    TCase *tests = tcase_create("finish");

    tcase_add_loop_test(tests, the_bits_do_not_depend_on_the_team, 0, COUNT_OF(runs));
    tcase_add_loop_test(tests, a_run_that_is_broken_after_every_pass_ends_with_the_same_bits, 0,
                        COUNT_OF(runs));
    tcase_add_loop_test(tests, ranks_reach_the_same_optimum_and_resume_exactly, 0, COUNT_OF(runs));
    tcase_add_test(tests, naming_a_step_or_a_stop_makes_an_experiment_unless_a_tolerance_is_given);
    tcase_add_loop_test(tests, tall_data_starts_on_a_minibatch_and_ends_at_the_same_optimum, 0, 3);
    tcase_add_test(tests, a_checkpoint_of_sgd_goes_on_as_sgd);
    tcase_add_test(tests, a_run_that_stops_short_warns_and_keeps_its_best_model);
    tcase_add_test(tests, the_observer_sees_each_pass_as_an_epoch);
    tcase_add_test(tests, lbfgs_finds_the_bottom_of_a_callers_bowl);
    tcase_add_test(tests, an_offset_does_not_strengthen_the_default_penalty);
    tcase_add_test(tests, what_no_solver_can_do_is_refused);
    return tests;
}
