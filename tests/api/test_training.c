#include "api/samples.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#define PLAIN_STEPS "optimizer=sgd schedule=constant batch=8 l2=0.01"

struct watcher {
    pthread_t caller;
    size_t calls;
    size_t epochs;
    double fraction;
    double rates[8];

    size_t acts_after; /* this many epochs */
    drove_verdict verdict;
    double new_rate;
};

static drove_verdict watch(void *context, drove_trainer *trainer)
{
    struct watcher *watcher = context;
    const drove_report *report = drove_trainer_report(trainer);

    ck_assert(pthread_equal(pthread_self(), watcher->caller));
    ck_assert((drove_report_number(report, "epoch") == 0) == (watcher->calls++ == 0));
    ck_assert_double_ge(drove_report_number(report, "fraction"), watcher->fraction);
    watcher->fraction = drove_report_number(report, "fraction");
    if (drove_report_number(report, "epoch_ended") == 0) {
        return DROVE_CONTINUE;
    }

    watcher->rates[watcher->epochs++] = drove_report_number(report, "rate");
    ck_assert_double_eq(drove_report_number(report, "epoch"), (double)watcher->epochs);
    ck_assert_double_gt(drove_report_number(report, "loss"), 0);
    ck_assert_double_gt(drove_report_number(report, "examples_per_second"), 0);
    if (watcher->epochs != watcher->acts_after) {
        return DROVE_CONTINUE;
    }
    if (watcher->new_rate > 0) {
        assert_fails(drove_trainer_steer(trainer, "lr", -1, &error), DROVE_BAD_OPTION, "above 0");
        assert_fails(drove_trainer_steer(trainer, "l2", 1, &error), DROVE_BAD_OPTION, "'l2'");
        assert_ok(drove_trainer_steer(trainer, "lr", watcher->new_rate, &error));
    }
    return watcher->verdict;
}

static drove_status fit_watched(drove_model **model, drove_trainer *trainer,
                                struct watcher *watcher)
{
    drove_data *data = sample_data(2);

    watcher->caller = pthread_self();
    drove_trainer_on_progress(trainer, watch, watcher);

    const drove_status status = drove_trainer_fit(model, trainer, data, NULL, &error);

    drove_data_destroy(data);
    return status;
}

START_TEST(the_callback_sees_each_epoch_and_the_report_sums_up)
{
    drove_trainer *trainer = trainer_of("epochs=4 threads=3");
    struct watcher watcher = {0};
    drove_model *model = NULL;

    ck_assert_ptr_null(drove_trainer_report(trainer));
    assert_ok(fit_watched(&model, trainer, &watcher));
    ck_assert_uint_eq(watcher.epochs, 4);
    ck_assert_double_eq(watcher.fraction, 1);

    const drove_report *report = drove_trainer_report(trainer);

    ck_assert_double_eq(drove_report_number(report, "rows"), ROWS);
    ck_assert_double_eq(drove_report_number(report, "features"), WIDTH);
    ck_assert_double_eq(drove_report_number(report, "threads"), 3);
    ck_assert_str_eq(drove_report_text(report, "model"), "logistic");
    ck_assert(isnan(drove_report_number(report, "model")));
    ck_assert_ptr_null(drove_report_text(report, "rows"));
    ck_assert_str_eq(drove_report_name(report, 0), "rows");
    ck_assert_ptr_null(drove_report_name(report, 1000));
    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
}
END_TEST

START_TEST(stopping_keeps_the_model_as_it_is)
{
    drove_data *data = sample_data(2);
    drove_model *shorter = model_of(PLAIN_STEPS " lr=0.1 epochs=2", data);
    drove_trainer *trainer = trainer_of(PLAIN_STEPS " lr=0.1 epochs=6");
    struct watcher watcher = {.acts_after = 2, .verdict = DROVE_STOP};
    drove_model *model = NULL;

    assert_ok(fit_watched(&model, trainer, &watcher));
    ck_assert_str_eq(drove_report_text(drove_trainer_report(trainer), "stopped_by"), "callback");

    float *expected = predictions_of(shorter, data, DROVE_SCORES);
    float *scores = predictions_of(model, data, DROVE_SCORES);

    ck_assert_mem_eq(scores, expected, ROWS * sizeof *scores);
    free(scores);
    free(expected);
    drove_model_destroy(model);
    drove_model_destroy(shorter);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(an_interrupted_fit_fails_and_can_be_resumed)
{
    drove_trainer *trainer = trainer_of("epochs=6 checkpoint=saved");
    struct watcher watcher = {.acts_after = 2, .verdict = DROVE_INTERRUPT};
    drove_model *model = NULL;

    assert_fails(fit_watched(&model, trainer, &watcher), DROVE_INTERRUPTED, "saved");
    ck_assert_ptr_null(model);
    ck_assert_ptr_null(drove_trainer_report(trainer));

    drove_data *data = sample_data(2);
    drove_model *resumed = model_of("epochs=6 resume=saved threads=3", data);
    drove_model *unbroken = model_of("epochs=6", data);

    ck_assert(same_model(resumed, unbroken));
    drove_model_destroy(resumed);
    drove_model_destroy(unbroken);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(steering_changes_the_rate_for_the_rest_of_one_fit)
{
    drove_trainer *trainer = trainer_of(PLAIN_STEPS " lr=0.5 epochs=4");

    assert_fails(drove_trainer_steer(trainer, "lr", 1, &error), DROVE_BAD_OPTION, "callback");
    for (int i = 0; i < 2; i++) {
        struct watcher watcher = {.acts_after = 2, .new_rate = 0.125};
        drove_model *model = NULL;

        assert_ok(fit_watched(&model, trainer, &watcher));
        ck_assert_double_eq(watcher.rates[1], 0.5);
        ck_assert_double_eq(watcher.rates[2], 0.125);
        ck_assert_double_eq(watcher.rates[3], 0.125);
        drove_model_destroy(model);
    }
    drove_trainer_destroy(trainer);
}
END_TEST

START_TEST(validation_agrees_with_evaluation)
{
    const struct sample held_out = make_sample(3, 2);
    drove_data *validation = dense_data(&held_out);
    drove_data *data = sample_data(3);
    drove_trainer *trainer = trainer_of("epochs=5");
    drove_model *model = NULL;
    drove_report *report = NULL;

    assert_ok(drove_trainer_fit(&model, trainer, data, validation, &error));
    assert_ok(drove_model_evaluate(&report, model, validation, NULL, &error));
    ck_assert_double_eq_tol(drove_report_number(drove_trainer_report(trainer), "validation_loss"),
                            drove_report_number(report, "loss"), 1e-6);
    ck_assert_double_eq_tol(
        drove_report_number(drove_trainer_report(trainer), "validation_accuracy"),
        drove_report_number(report, "accuracy"), 1e-9);

    drove_report_destroy(report);
    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
    drove_data_destroy(validation);
}
END_TEST

static const struct {
    const char *settings;
    size_t classes;
    drove_status status;
    const char *message;
} failures[] = {
    {"optimizer=sgd schedule=constant lr=1000", 0, DROVE_DIVERGED, "--lr"},
    {"model=svm task=regress", 2, DROVE_BAD_OPTION, "cannot regress"},
    {"validate=rows holdout=0.1", 2, DROVE_BAD_OPTION, "one thing"},
    {"validate-labels=rows", 2, DROVE_BAD_OPTION, "needs --validate"},
    {"init=absent", 2, DROVE_SYSTEM, "absent"},
    {"checkpoint=absent/saved", 2, DROVE_SYSTEM, "absent/saved"},
    {"model=mf", 0, DROVE_BAD_OPTION, "mf"},
};

START_TEST(a_fit_that_cannot_succeed_says_why)
{
    drove_data *data = sample_data(failures[_i].classes);
    drove_trainer *trainer = trainer_of(failures[_i].settings);
    drove_model *model = NULL;

    assert_fails(drove_trainer_fit(&model, trainer, data, NULL, &error), failures[_i].status,
                 failures[_i].message);
    ck_assert_ptr_null(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(only_pca_learns_without_labels)
{
    const struct sample sample = make_sample(2, 1);
    drove_trainer *trainer = trainer_of("");
    drove_data *data = NULL;
    drove_model *model = NULL;

    assert_ok(drove_data_from_dense(&data, ROWS, WIDTH, sample.values, NULL, NULL, &error));
    assert_fails(drove_trainer_fit(&model, trainer, data, NULL, &error), DROVE_BAD_INPUT,
                 "no labels");
    model = model_of("model=pca rank=2 epochs=2", data);
    ck_assert_uint_eq(drove_model_width(model, DROVE_VALUES), 2);

    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(whole_numbers_can_be_fitted_as_values)
{
    drove_data *data = sample_data(4);
    drove_model *model = model_of("model=linear", data);
    drove_report *report = NULL;

    ck_assert_ptr_null(drove_model_label(model, 0));
    assert_ok(drove_model_evaluate(&report, model, data, NULL, &error));
    ck_assert_double_gt(drove_report_number(report, "r2"), 0.7);
    ck_assert_double_gt(drove_report_number(report, "baseline_rmse"), 5);

    drove_report_destroy(report);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

TCase *training_tests(void)
{
    TCase *tests = tcase_create("training");

    tcase_add_test(tests, the_callback_sees_each_epoch_and_the_report_sums_up);
    tcase_add_test(tests, stopping_keeps_the_model_as_it_is);
    tcase_add_test(tests, an_interrupted_fit_fails_and_can_be_resumed);
    tcase_add_test(tests, steering_changes_the_rate_for_the_rest_of_one_fit);
    tcase_add_test(tests, validation_agrees_with_evaluation);
    tcase_add_loop_test(tests, a_fit_that_cannot_succeed_says_why, 0, COUNT_OF(failures));
    tcase_add_test(tests, only_pca_learns_without_labels);
    tcase_add_test(tests, whole_numbers_can_be_fitted_as_values);
    return tests;
}
