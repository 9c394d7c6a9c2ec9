/* The rules at the top of drove.h: NULLs, failures and ownership. */
#include "api/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void assert_null_refused(drove_status status)
{
    assert_fails(status, DROVE_BAD_OPTION, "is NULL");
}

START_TEST(a_null_where_none_is_allowed_is_refused)
{
    drove_data *data = sample_data(2);
    drove_trainer *trainer = trainer_of("epochs=1");
    drove_model *model = model_of("epochs=1", data);
    drove_data *no_data = NULL;
    drove_model *no_model = NULL;
    drove_report *report = NULL;
    void *bytes = NULL;
    float number = 0;

    assert_null_refused(drove_options_new(NULL, &error));
    assert_null_refused(drove_options_set(NULL, "l2", "1", &error));
    assert_null_refused(drove_data_from_dense(NULL, 1, 1, &number, NULL, NULL, &error));
    assert_null_refused(drove_data_from_dense(&no_data, 1, 1, NULL, NULL, NULL, &error));
    assert_null_refused(drove_data_from_csr(&no_data, 1, NULL, NULL, NULL, NULL, NULL, &error));
    assert_null_refused(drove_data_read(&no_data, NULL, NULL, NULL, &error));
    assert_null_refused(drove_data_stream("rows", model, NULL, NULL, NULL, &error));
    assert_null_refused(drove_data_from_function(&no_data, 1, 1, NULL, NULL, NULL, &error));
    assert_null_refused(drove_trainer_new(NULL, NULL, &error));
    assert_null_refused(drove_trainer_fit(&no_model, trainer, NULL, NULL, &error));
    assert_null_refused(drove_trainer_fit(&no_model, NULL, data, NULL, &error));
    assert_null_refused(drove_trainer_steer(trainer, NULL, 1, &error));
    assert_null_refused(drove_trainer_check_gradient(trainer, NULL, NULL, &error));
    assert_null_refused(drove_model_load(&no_model, NULL, &error));
    assert_null_refused(drove_model_save(NULL, "model", &error));
    assert_null_refused(drove_model_from_bytes(&no_model, NULL, 0, &error));
    assert_null_refused(drove_model_to_bytes(model, &bytes, NULL, &error));
    assert_null_refused(drove_model_predict(model, data, NULL, DROVE_VALUES, NULL, ROWS, &error));
    assert_null_refused(drove_model_evaluate(&report, model, NULL, NULL, &error));
    assert_null_refused(drove_model_evaluate_file(&report, NULL, "rows", NULL, &error));

    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(calls_that_cannot_fail_answer_a_null)
{
    size_t count = 9;

    ck_assert_uint_eq(drove_data_rows(NULL), 0);
    ck_assert_uint_eq(drove_model_width(NULL, DROVE_VALUES), 0);
    ck_assert_ptr_null(drove_model_label(NULL, 0));
    ck_assert_ptr_null(drove_model_weights(NULL, &count));
    ck_assert_uint_eq(count, 0);
    ck_assert_ptr_null(drove_trainer_report(NULL));
    ck_assert(isnan(drove_report_number(NULL, "rows")));
    ck_assert_ptr_null(drove_report_text(NULL, "model"));
    ck_assert_ptr_null(drove_report_name(NULL, 0));

    drove_options_on_warning(NULL, NULL, NULL);
    drove_trainer_on_progress(NULL, NULL, NULL);
    drove_options_destroy(NULL);
    drove_data_destroy(NULL);
    drove_trainer_destroy(NULL);
    drove_model_destroy(NULL);
    drove_report_destroy(NULL);
}
END_TEST

START_TEST(a_failure_clears_the_handle_and_needs_no_error)
{
    const float values[] = {1, NAN};
    void *stale = &error;
    drove_data *data = stale;
    drove_model *model = stale;

    ck_assert_int_eq(drove_data_from_dense(&data, 2, 1, values, NULL, NULL, NULL), DROVE_BAD_INPUT);
    ck_assert_ptr_null(data);

    data = stale;
    assert_fails(drove_data_read(&data, "absent", NULL, NULL, &error), DROVE_SYSTEM, "absent");
    ck_assert_ptr_null(data);

    ck_assert_int_eq(drove_model_from_bytes(&model, "no model", 8, NULL), DROVE_BAD_INPUT);
    ck_assert_ptr_null(model);
}
END_TEST

START_TEST(arrays_are_copied_and_no_handle_depends_on_another)
{
    struct sample sample = make_sample(3, 1);
    drove_data *data = dense_data(&sample);

    memset(&sample, 0xFF, sizeof sample);

    drove_model *model = model_of("epochs=3", data);

    drove_data_destroy(data);
    data = sample_data(3);

    drove_model *again = model_of("epochs=3", data);

    ck_assert(same_model(model, again));
    ck_assert_str_eq(drove_model_label(model, 2), "30");
    ck_assert_ptr_null(drove_model_label(model, 3));
    drove_model_destroy(again);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(null_options_are_the_defaults_and_each_fit_starts_afresh)
{
    drove_data *data = sample_data(2);
    drove_model *expected = model_of("", data);
    drove_trainer *trainer = NULL;

    assert_ok(drove_trainer_new(&trainer, NULL, &error));
    for (int i = 0; i < 2; i++) {
        drove_model *model = NULL;

        assert_ok(drove_trainer_fit(&model, trainer, data, NULL, &error));
        ck_assert(same_model(model, expected));
        drove_model_destroy(model);
    }
    drove_trainer_destroy(trainer);
    drove_model_destroy(expected);
    drove_data_destroy(data);
}
END_TEST

START_TEST(a_model_is_the_same_in_a_file_and_in_memory)
{
    drove_data *data = sample_data(0);
    drove_model *model = model_of("model=mlp hidden=4 epochs=2", data);
    drove_model *copies[2] = {NULL, NULL};
    float *expected = predictions_of(model, data, DROVE_VALUES);
    size_t size = 0;

    assert_ok(drove_model_save(model, "model", &error));
    assert_fails(drove_model_save(model, "absent/model", &error), DROVE_SYSTEM, "absent/model");

    char *bytes = read_bytes("model", &size);

    assert_fails(drove_model_from_bytes(&copies[0], bytes, size - 1, &error), DROVE_BAD_INPUT, "");
    assert_ok(drove_model_from_bytes(&copies[0], bytes, size, &error));
    memset(bytes, 0, size);
    free(bytes);
    assert_ok(drove_model_load(&copies[1], "model", &error));

    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        float *predictions = predictions_of(copies[i], data, DROVE_VALUES);

        ck_assert(same_model(model, copies[i]));
        ck_assert_mem_eq(predictions, expected, ROWS * sizeof *expected);
        free(predictions);
        drove_model_destroy(copies[i]);
    }
    free(expected);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

TCase *contract_tests(void)
{
    TCase *tests = tcase_create("contract");

    tcase_add_test(tests, a_null_where_none_is_allowed_is_refused);
    tcase_add_test(tests, calls_that_cannot_fail_answer_a_null);
    tcase_add_test(tests, a_failure_clears_the_handle_and_needs_no_error);
    tcase_add_test(tests, arrays_are_copied_and_no_handle_depends_on_another);
    tcase_add_test(tests, null_options_are_the_defaults_and_each_fit_starts_afresh);
    tcase_add_test(tests, a_model_is_the_same_in_a_file_and_in_memory);
    return tests;
}
