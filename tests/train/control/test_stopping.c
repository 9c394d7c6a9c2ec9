/* How a run ends, and what may steer it on the way. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const modes[] = {
    "--threads 1",
    "--threads 3 --reduce clause",
    "--threads 3 --mode hogwild",
    "--threads 7 --mode locked",
    "--threads 3 --mode local",
    "--threads 64 --mode hogwild --simulate",
};

static const struct dataset *values_in(enum layout layout)
{
    return generate((struct data_shape){layout, 600, 12, .noise = 0.3});
}

START_TEST(a_users_rate_that_diverges_fails_and_suggests_one_that_works)
{
    const struct dataset *data = values_in(_i % 2 == 0 ? LAYOUT_DENSE : LAYOUT_SPARSE);
    struct job job = job_of(data, PLAIN "--lr 30 --batch 8 --epochs 5 %s", modes[_i]);
    const struct outcome *failed = assert_refused(job, DROVE_DIVERGED, "try --lr ");
    const char *advice = strstr(failed->error.message, "--lr ") + strlen("--lr ");

    assert_contains(failed->error.message, "rate 30");
    ck_assert_uint_eq(failed->warnings.count, 0);

    job.settings.steps.rate = strtod(advice, NULL);
    job.settings.parallel = job_of(data, "--threads 1").settings.parallel;
    ck_assert_double_lt(fit(job)->report.objective, 0.2);
}

/* Nothing tells the trainer how steep a caller's model is. */
static struct bowl *steep_bowl(double curvature)
{
    struct dataset *centres = generate((struct data_shape){LAYOUT_DENSE, 600, .features = 2});
    struct bowl *bowl = bowl_of(centres);

    for (size_t i = 0; i < 2 * centres->rows.count; i++) {
        centres->rows.values[i] = 5 + centres->rows.values[i] / 100;
    }
    bowl->curvatures[0] = curvature;
    return bowl;
}

START_TEST(an_automatic_rate_that_blows_up_goes_back_and_says_so)
{
    const struct outcome *outcome = fit(in_bowl(
        steep_bowl(1000), job_of(NULL, "--optimizer sgd --batch 4 --epochs 6 %s", modes[_i])));

    assert_contains(outcome->warnings.text, "going back to the start of epoch 1 with the lower");
    ck_assert_uint_eq(outcome->report.epochs, 6);
    assert_near(parameters_of(outcome)[0], 5, 0.1);
}

/* The warm-up reaches an unstable rate only after some good epochs. */
START_TEST(a_retreat_keeps_the_good_epochs_on_any_team)
{
    struct job job = in_bowl(
        steep_bowl(100),
        job_of(NULL, "--optimizer sgd --schedule constant --warmup 10 --batch 20 --epochs 10"));
    const struct outcome *alone = fit(job);

    assert_contains(alone->warnings.text, "going back");
    ck_assert_ptr_null(strstr(alone->warnings.text, "start of epoch 1 "));
    assert_near(parameters_of(alone)[0], 5, 0.1);

    job.settings.parallel.threads = 7;
    assert_same_bits(alone, fit(job), "after a retreat");
}

START_TEST(a_loss_that_no_rate_can_mend_ends_the_run)
{
    assert_refused(in_bowl(steep_bowl(NAN), job_of(NULL, "--epochs 2 %s", modes[_i])),
                   DROVE_DIVERGED, "diverged");
}

/* So few and such noisy rows are soon overfitted. */
static struct job overfitting(const char *options)
{
    struct data_shape shape = {LAYOUT_DENSE, 50, 40, 2, .noise = 1};
    struct job job = job_of(generate(shape), PLAIN "--lr 0.1 --batch 5 --epochs 60 %s", options);

    shape.rows = 500;
    shape.seed = 1;
    job.validation.data = generate(shape);
    return job;
}

START_TEST(early_stopping_returns_the_best_epochs_model)
{
    static const char *const ways[] = {"", "--average", "--mode local --threads 3 --lr 0.3",
                                       "--mode hogwild --threads 3 --simulate --average --lr 0.3"};
    struct job job = overfitting(ways[_i]);

    job.settings.stop.patience = 3;

    const struct outcome *stopped = fit(job);
    const struct report *report = &stopped->report;

    ck_assert_int_eq(report->ending, ENDED_NO_IMPROVEMENT);
    ck_assert_uint_eq(report->epochs, report->best_epoch + 3);
    for (size_t epoch = 1; epoch <= report->epochs; epoch++) {
        ck_assert_double_ge(stopped->epochs[epoch].validation_loss, report->validation_loss);
    }
    assert_near(report->validation_loss,
                reference_objective(job.validation.data, linear_weights(stopped), 0), 1e-6);
    assert_near(report->objective,
                reference_objective(job.training.data, linear_weights(stopped), 0), 1e-6);

    job.settings.stop.patience = 0;
    job.settings.stop.epochs = report->best_epoch;
    assert_same_bits(stopped, fit(job), "the best epoch");
}

START_TEST(validation_scores_are_accuracy_or_rmse_in_the_datas_units)
{
    struct job job = overfitting("--epochs 2");
    const struct outcome *classifier = fit(job);
    const struct dataset *held = job.validation.data;
    const double *weights = linear_weights(classifier);
    double right = 0;

    for (size_t row = 0; row < held->rows.count; row++) {
        double score = weights[held->schema.features];

        for (size_t j = 0; j < held->schema.features; j++) {
            score += weights[j] * feature_at(held, row, j);
        }
        right += (score > 0) == (held->rows.targets[row] == 1);
    }
    assert_near(classifier->report.validation_score, right / (double)held->rows.count, 1e-9);

    struct dataset *values = generate((struct data_shape){LAYOUT_DENSE, 2000, 5, .noise = 0.3});

    for (size_t row = 0; row < values->rows.count; row++) {
        values->rows.targets[row] *= 1000;
    }

    const struct report *report = &train(values, "--holdout 0.25 --epochs 5")->report;

    ck_assert_uint_eq(report->rows, 1500);
    assert_near(report->validation_score, 300, 20);
    assert_near(sqrt(2 * report->validation_loss), report->validation_score, 0.01);
}

START_TEST(a_target_loss_ends_the_first_epoch_that_meets_it)
{
    const struct outcome *outcome =
        train(values_in(LAYOUT_DENSE),
              PLAIN "--lr 0.01 --batch 4 --epochs 64 --target-loss 0.05 %s", modes[_i]);
    const size_t epochs = outcome->report.epochs;

    ck_assert_int_eq(outcome->report.ending, ENDED_TARGET_MET);
    ck_assert_double_le(outcome->report.objective, 0.05);
    ck_assert_uint_gt(epochs, 1);
    ck_assert_double_gt(outcome->epochs[epochs - 1].objective, 0.05);
}

START_TEST(a_run_out_of_time_keeps_its_model)
{
    const struct dataset *data = values_in(LAYOUT_SPARSE);
    const struct outcome *outcome = train(
        data, PLAIN "--lr 0.01 --batch 4 --epochs 1000000000 --max-seconds 0.01 %s", modes[_i]);

    ck_assert_int_eq(outcome->report.ending, ENDED_OUT_OF_TIME);
    assert_near(outcome->report.objective, reference_objective(data, linear_weights(outcome), 0),
                1e-6);
}

static void steer_after_two_epochs(void *context, const struct progress *progress,
                                   struct steering *steering)
{
    if (progress->epoch_ended && progress->epoch == 2) {
        *steering = *(const struct steering *)context;
    }
}

static const struct outcome *steered(struct job job, struct steering steering)
{
    job.observer = (struct observer){steer_after_two_epochs, &steering};
    return attempt(job);
}

START_TEST(an_observer_can_stop_or_interrupt)
{
    const struct job job = job_of(values_in(LAYOUT_SPARSE), "--epochs 9 %s", modes[_i]);
    const struct outcome *stopped = steered(job, (struct steering){STOP_AND_KEEP, NAN, NAN});
    const struct outcome *interrupted = steered(job, (struct steering){INTERRUPT, NAN, NAN});

    assert_succeeds(stopped->succeeded, stopped->error);
    ck_assert_int_eq(stopped->report.ending, ENDED_BY_OBSERVER);
    ck_assert_uint_eq(stopped->report.epochs, 2);
    ck_assert(!interrupted->succeeded);
    ck_assert_int_eq(interrupted->error.status, DROVE_INTERRUPTED);
}

/* With no momentum left, the rest of the run is plain descent from where it stood. */
START_TEST(steering_changes_the_rate_and_the_momentum_from_then_on)
{
    const struct dataset *data = values_in(LAYOUT_DENSE);
    struct job job = job_of(data, PLAIN "--optimizer momentum --lr 0.1 --batch all --epochs 5");
    const struct outcome *outcome = steered(job, (struct steering){GO_ON, 0.3, 0});
    struct job rest = job_of(data, PLAIN "--lr 0.3 --batch all --epochs 3");

    assert_succeeds(outcome->succeeded, outcome->error);
    assert_near(outcome->epochs[2].rate, 0.1, 1e-7);
    assert_near(outcome->epochs[3].rate, 0.3, 1e-7);
    assert_near(outcome->epochs[3].momentum, 0, 0);

    job.settings.stop.epochs = 2;
    rest.start = &fit(job)->predictor;
    assert_same_bits(outcome, fit(rest), "steered");
}

START_TEST(a_steered_rate_is_the_users_and_is_not_lowered)
{
    const struct outcome *outcome =
        steered(job_of(values_in(LAYOUT_DENSE), "--optimizer sgd --epochs 5"),
                (struct steering){GO_ON, 100, NAN});

    ck_assert(!outcome->succeeded);
    ck_assert_int_eq(outcome->error.status, DROVE_DIVERGED);
    ck_assert_uint_eq(outcome->warnings.count, 0);
}

START_TEST(a_warm_start_goes_on_with_the_models_weights_and_scaling)
{
    static const struct data_shape shapes[] = {
        {LAYOUT_DENSE, 90, 7, .classes = 3},
        {LAYOUT_SPARSE, 90, .features = 40},
        {LAYOUT_PAIRS, 90, .features = 20},
    };
    const struct dataset *data = generate(shapes[_i]);
    const char *model = shapes[_i].layout == LAYOUT_PAIRS ? "--rank 3" : "--model mlp --hidden 5";
    const char *steps = "--optimizer sgd --schedule constant --lr 0.05 --sampling file --batch 9";
    struct job second = job_of(data, "%s --epochs 3", steps);

    second.start = &train(data, "%s %s --epochs 2", steps, model)->predictor;
    assert_same_bits(fit(second), train(data, "%s %s --epochs 5", steps, model), "warm");
}

TCase *stopping_tests(void)
{
    TCase *tests = tcase_create("stopping");
    const int count = COUNT_OF(modes);

    tcase_add_loop_test(tests, a_users_rate_that_diverges_fails_and_suggests_one_that_works, 0,
                        count);
    tcase_add_loop_test(tests, an_automatic_rate_that_blows_up_goes_back_and_says_so, 0, count);
    tcase_add_test(tests, a_retreat_keeps_the_good_epochs_on_any_team);
    tcase_add_loop_test(tests, a_loss_that_no_rate_can_mend_ends_the_run, 0, count);
    tcase_add_loop_test(tests, early_stopping_returns_the_best_epochs_model, 0, 4);
    tcase_add_test(tests, validation_scores_are_accuracy_or_rmse_in_the_datas_units);
    tcase_add_loop_test(tests, a_target_loss_ends_the_first_epoch_that_meets_it, 0, count - 1);
    tcase_add_loop_test(tests, a_run_out_of_time_keeps_its_model, 0, count);
    tcase_add_loop_test(tests, an_observer_can_stop_or_interrupt, 0, count);
    tcase_add_test(tests, steering_changes_the_rate_and_the_momentum_from_then_on);
    tcase_add_test(tests, a_steered_rate_is_the_users_and_is_not_lowered);
    tcase_add_loop_test(tests, a_warm_start_goes_on_with_the_models_weights_and_scaling, 0, 3);
    return tests;
}
