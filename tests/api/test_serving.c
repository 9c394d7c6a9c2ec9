#include "api/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ENTRIES (ROWS * WIDTH)

/* The sample as sparse rows without zeros, with ids on both sides of every size of table. */
struct sparse_sample {
    struct sample dense;
    size_t starts[ROWS + 1];
    uint32_t ids[ENTRIES];
};

static const uint32_t spread_ids[WIDTH] = {0, 63, 64, 70000, UINT32_MAX};

static struct sparse_sample make_sparse_sample(size_t classes)
{
    struct sparse_sample sample = {.dense = make_sample(classes, 1)};

    for (size_t at = 0; at < ENTRIES; at++) {
        sample.ids[at] = spread_ids[at % WIDTH];
        sample.starts[at / WIDTH + 1] = at + 1;
        sample.dense.values[at] += sample.dense.values[at] == 0 ? 0.5F : 0;
    }
    return sample;
}

static drove_data *sparse_data(const struct sparse_sample *sample, size_t first, size_t rows)
{
    drove_data *data = NULL;

    assert_ok(drove_data_from_csr(&data, rows, sample->starts + first, sample->ids,
                                  sample->dense.values, sample->dense.targets + first, NULL,
                                  &error));
    return data;
}

static double *tensor_of(const drove_model *model, const char *name, size_t rows, size_t width)
{
    double *values = calloc(rows * width, sizeof *values);
    size_t shape[2] = {0};

    assert_ok(drove_model_copy_tensor(model, name, shape, values, rows * width, &error));
    ck_assert_uint_eq(shape[0], rows);
    ck_assert_uint_eq(shape[1], width);
    return values;
}

START_TEST(a_row_alone_scores_as_it_does_among_the_others)
{
    const struct sparse_sample sample = make_sparse_sample(2);
    drove_data *all = sparse_data(&sample, 0, ROWS);
    drove_model *model = model_of("epochs=3", all);
    float *together = predictions_of(model, all, DROVE_SCORES);

    for (size_t row = 0; row < ROWS; row++) {
        drove_data *one = sparse_data(&sample, row, 1);
        float *alone = predictions_of(model, one, DROVE_SCORES);

        ck_assert_float_eq(*alone, together[row]);
        free(alone);
        drove_data_destroy(one);
    }
    free(together);
    drove_model_destroy(model);
    drove_data_destroy(all);
}
END_TEST

enum lending {
    LEND_DENSE,
    LEND_SPARSE,
    LEND_WITH_A_ZERO,
    LEND_OUT_OF_ORDER,
    LENDINGS,
};

START_TEST(borrowed_arrays_train_the_same_model_and_are_left_alone)
{
    struct sparse_sample sample = make_sparse_sample(3);

    if (_i == LEND_WITH_A_ZERO) {
        sample.dense.values[7] = 0;
    } else if (_i == LEND_OUT_OF_ORDER) {
        sample.ids[5] = spread_ids[1];
        sample.ids[6] = spread_ids[0];
    }

    const struct sparse_sample before = sample;
    drove_data *copied =
        _i == LEND_DENSE ? dense_data(&sample.dense) : sparse_data(&sample, 0, ROWS);
    drove_data *borrowed = NULL;

    assert_ok(drove_data_borrow(&borrowed, ROWS, WIDTH, _i == LEND_DENSE ? NULL : sample.starts,
                                sample.ids, sample.dense.values, sample.dense.targets, NULL, NULL,
                                &error));

    drove_model *expected = model_of("epochs=3", copied);
    drove_model *model = model_of("epochs=3", borrowed);

    ck_assert(same_model(model, expected));
    ck_assert_mem_eq(&sample, &before, sizeof sample);

    /* Only a handle that reads the caller's own values can see this. */
    float *scores = predictions_of(model, borrowed, DROVE_SCORES);

    sample.dense.values[0] += 1;

    float *later = predictions_of(model, borrowed, DROVE_SCORES);

    ck_assert_int_eq(scores[0] != later[0], _i == LEND_DENSE || _i == LEND_SPARSE);
    free(scores);
    free(later);
    drove_model_destroy(model);
    drove_model_destroy(expected);
    drove_data_destroy(borrowed);
    drove_data_destroy(copied);
}
END_TEST

START_TEST(borrowed_rows_may_name_their_classes)
{
    const float values[] = {-2, -1, 1, 2};
    drove_data *data = NULL;

    assert_ok(drove_data_borrow(&data, 4, 1, NULL, NULL, values, (float[]){1, 1, 0, 0}, NULL,
                                (const char *[]){"warm", "cold", NULL}, &error));

    drove_model *model = model_of("", data);
    float *classes = predictions_of(model, data, DROVE_CLASSES);

    ck_assert_str_eq(drove_model_label(model, (size_t)classes[0]), "cold");
    ck_assert_str_eq(drove_model_label(model, (size_t)classes[3]), "warm");
    free(classes);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(bad_borrowed_rows_are_refused)
{
    const struct {
        float values[2];
        float targets[2];
        const char *classes[3];
        const char *cause;
    } cases[] = {
        {{1, NAN}, {0, 1}, {"a", "b"}, "row 1: a value is not finite"},
        {{1, 2}, {0, 2}, {"a", "b"}, "row 1: the target 2 is not the index"},
        {{1, 2}, {0.5F, 1}, {"a", "b"}, "row 0: the target 0.5 is not the index"},
        {{1, 2}, {0, 1}, {"a", "a"}, "named twice"},
        {{1, 2}, {0, 1}, {"a", "\xff"}, "classes[1] is not UTF-8"},
    };
    const size_t starts[] = {0, 1, 2};
    drove_data *data = NULL;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(drove_data_borrow(&data, 2, 1, _i == 0 ? NULL : starts, (uint32_t[]){4, 4},
                                       cases[i].values, cases[i].targets, NULL, cases[i].classes,
                                       &error),
                     DROVE_BAD_INPUT, cases[i].cause);
        ck_assert_ptr_null(data);
    }
}
END_TEST

START_TEST(coefficients_reproduce_the_predictions)
{
    const struct sample sample = make_sample(0, 1);
    drove_data *data = dense_data(&sample);
    drove_model *model = model_of("epochs=3", data);
    float *predicted = predictions_of(model, data, DROVE_VALUES);
    double *coefficients = tensor_of(model, "coefficients", WIDTH, 1);
    double *intercept = tensor_of(model, "intercepts", 1, 1);

    for (size_t row = 0; row < ROWS; row++) {
        double value = *intercept;

        for (size_t j = 0; j < WIDTH; j++) {
            value += coefficients[j] * sample.values[row * WIDTH + j];
        }
        ck_assert_double_eq_tol(value, predicted[row], 1e-4 * (1 + fabs(value)));
    }
    free(intercept);
    free(coefficients);
    free(predicted);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(a_network_lists_its_tensors_and_names_its_features)
{
    const struct sparse_sample sample = make_sparse_sample(3);
    drove_data *data = sparse_data(&sample, 0, ROWS);
    drove_model *model = model_of("model=mlp hidden=4 epochs=1", data);
    double *ids = tensor_of(model, "ids", WIDTH, 1);
    drove_report *report = NULL;
    size_t shape[2];
    char name[8];

    free(tensor_of(model, "weights.0", WIDTH, 4));
    assert_fails(drove_model_copy_tensor(model, "coefficients", shape, NULL, 0, &error),
                 DROVE_BAD_OPTION, "weights.1");
    assert_fails(drove_model_copy_tensor(model, "ids", shape, ids, WIDTH - 1, &error),
                 DROVE_BAD_OPTION, "do not fit");

    ck_assert_double_eq(ids[WIDTH - 1], UINT32_MAX);
    ck_assert_uint_eq(drove_model_feature_name(model, 3, name, sizeof name), 5);
    ck_assert_str_eq(name, "70000");
    ck_assert_uint_eq(drove_model_feature_name(model, 4, name, sizeof name), 7);
    ck_assert_uint_eq(drove_model_feature_name(model, WIDTH, name, sizeof name), 0);

    assert_ok(drove_model_describe(&report, model, &error));
    drove_model_destroy(model);
    ck_assert_str_eq(drove_report_text(report, "model"), "mlp");
    ck_assert_str_eq(drove_report_text(report, "task"), "classify");
    ck_assert_str_eq(drove_report_text(report, "input"), "sparse");
    ck_assert_double_eq(drove_report_number(report, "features"), WIDTH);
    assert_contains(drove_report_text(report, "tensors"), "weights.0,scaling.factor");

    drove_report_destroy(report);
    free(ids);
    drove_data_destroy(data);
}
END_TEST

TCase *serving_tests(void)
{
    TCase *tests = tcase_create("serving");

    tcase_add_test(tests, a_row_alone_scores_as_it_does_among_the_others);
    tcase_add_loop_test(tests, borrowed_arrays_train_the_same_model_and_are_left_alone, 0,
                        LENDINGS);
    tcase_add_test(tests, borrowed_rows_may_name_their_classes);
    tcase_add_loop_test(tests, bad_borrowed_rows_are_refused, 0, 2);
    tcase_add_test(tests, coefficients_reproduce_the_predictions);
    tcase_add_test(tests, a_network_lists_its_tensors_and_names_its_features);
    return tests;
}
