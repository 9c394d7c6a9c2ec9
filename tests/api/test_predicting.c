#include "api/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

START_TEST(the_kinds_of_prediction_agree)
{
    const size_t classes = 2 + (size_t)_i;
    drove_data *data = sample_data(classes);
    drove_model *model = model_of("epochs=5", data);
    float *values = predictions_of(model, data, DROVE_VALUES);
    float *chosen = predictions_of(model, data, DROVE_CLASSES);
    float *chances = predictions_of(model, data, DROVE_PROBABILITIES);
    float *scores = predictions_of(model, data, DROVE_SCORES);

    ck_assert_uint_eq(drove_model_width(model, DROVE_SCORES), classes == 2 ? 1 : classes);
    for (size_t i = 0; i < ROWS; i++) {
        const float *chance = chances + i * classes;
        const double log_odds = classes == 2 ? scores[i] : scores[3 * i + 1] - scores[3 * i];
        double sum = 0;

        for (size_t k = 0; k < classes; k++) {
            ck_assert_float_le(chance[k], chance[(size_t)chosen[i]]);
            sum += chance[k];
        }
        ck_assert_double_eq_tol(sum, 1, 1e-6);
        ck_assert_double_eq_tol(log((double)chance[1] / chance[0]), log_odds, 1e-4);
        ck_assert_float_eq(values[i], 10 * (chosen[i] + 1));
    }
    free(values);
    free(chosen);
    free(chances);
    free(scores);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(what_a_model_cannot_give_is_refused)
{
    drove_data *data = sample_data(2);
    drove_model *svm = model_of("model=svm epochs=1", data);
    float predictions[2 * ROWS];

    assert_fails(
        drove_model_predict(svm, data, NULL, DROVE_PROBABILITIES, predictions, 2 * ROWS, &error),
        DROVE_BAD_OPTION, "svm model gives no probabilities");
    assert_fails(drove_model_predict(svm, data, NULL, DROVE_SCORES, predictions, ROWS - 1, &error),
                 DROVE_BAD_OPTION, "do not fit");
    drove_data_destroy(data);

    assert_ok(drove_data_from_dense(&data, 1, 2, (float[]){1, 2}, NULL, NULL, &error));
    assert_fails(drove_model_predict(svm, data, NULL, DROVE_SCORES, predictions, 1, &error),
                 DROVE_BAD_INPUT, "5");
    drove_data_destroy(data);
    drove_model_destroy(svm);
}
END_TEST

/* The rows of write_libsvm, with each row's ids backwards. */
static drove_data *csr_data(const struct sample *sample)
{
    size_t starts[ROWS + 1] = {0};
    uint32_t ids[ROWS * WIDTH];
    float values[ROWS * WIDTH];
    drove_data *data = NULL;

    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < WIDTH; j++) {
            ids[(i + 1) * WIDTH - 1 - j] = (uint32_t)(7 * j);
            values[(i + 1) * WIDTH - 1 - j] = sample->values[i * WIDTH + j];
        }
        starts[i + 1] = (i + 1) * WIDTH;
    }
    assert_ok(drove_data_from_csr(&data, ROWS, starts, ids, values, sample->targets, NULL, &error));
    return data;
}

struct collector {
    const drove_model *model;
    float scores[ROWS];
    size_t rows;
};

static drove_status collect(void *context, const drove_data *batch, drove_error *failure)
{
    struct collector *collector = context;
    const size_t first = collector->rows;

    collector->rows += drove_data_rows(batch);
    return drove_model_predict(collector->model, batch, NULL, DROVE_SCORES,
                               collector->scores + first, ROWS - first, failure);
}

START_TEST(arrays_files_and_streams_give_the_same_scores)
{
    const struct sample training = make_sample(2, 1);
    const struct sample test = make_sample(2, 2);
    drove_data *data = csr_data(&training);
    drove_model *model = model_of("epochs=2", data);
    struct collector collector = {.model = model};
    drove_data *sources[3] = {csr_data(&test)};

    write_libsvm("rows", &test);
    assert_ok(drove_data_read(&sources[1], "rows", model, NULL, &error));
    assert_ok(drove_data_read(&sources[2], "rows", NULL, NULL, &error));
    assert_ok(drove_data_stream("rows", model, NULL, collect, &collector, &error));
    ck_assert_uint_eq(collector.rows, ROWS);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        float *scores = predictions_of(model, sources[i], DROVE_SCORES);

        ck_assert_mem_eq(scores, collector.scores, sizeof collector.scores);
        free(scores);
        drove_data_destroy(sources[i]);
    }

    /* The collector is full, so its failure ends the second reading. */
    assert_fails(drove_data_stream("rows", model, NULL, collect, &collector, &error),
                 DROVE_BAD_OPTION, "do not fit");
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

/* Enough work for seven workers, in more than one block of scores. */
START_TEST(large_data_gets_the_same_predictions_on_any_team)
{
    static const char *const teams[] = {"threads=64", "threads=7", "threads=3", "threads=1"};
    const size_t repeats = 400;
    const struct sample sample = make_sample(3, 1);
    drove_data *small = dense_data(&sample);
    drove_model *model = model_of("model=mlp hidden=8 epochs=1", small);
    float *expected = predictions_of(model, small, DROVE_SCORES);
    float *values = malloc(repeats * sizeof sample.values);
    drove_data *large = NULL;

    for (size_t i = 0; i < repeats; i++) {
        memcpy(values + i * ROWS * WIDTH, sample.values, sizeof sample.values);
    }
    assert_ok(drove_data_from_dense(&large, repeats * ROWS, WIDTH, values, NULL, NULL, &error));
    for (size_t team = 0; team < COUNT_OF(teams); team++) {
        drove_options *options = options_of(teams[team]);

        memset(values, 0, repeats * sizeof sample.values);
        assert_ok(drove_model_predict(model, large, options, DROVE_SCORES, values,
                                      repeats * ROWS * 3, &error));
        for (size_t i = 0; i < repeats; i++) {
            ck_assert_mem_eq(values + i * ROWS * 3, expected, ROWS * 3 * sizeof *values);
        }
        drove_options_destroy(options);
    }
    free(values);
    free(expected);
    drove_model_destroy(model);
    drove_data_destroy(large);
    drove_data_destroy(small);
}
END_TEST

START_TEST(many_threads_share_a_model_and_data)
{
    static float scores[7][ROWS];
    drove_data *data = sample_data(2);
    drove_model *model = model_of("model=mlp hidden=8 epochs=1", data);
    float *expected = predictions_of(model, data, DROVE_SCORES);

#pragma omp parallel for num_threads(7)
    for (size_t i = 0; i < COUNT_OF(scores); i++) {
        drove_model_predict(model, data, NULL, DROVE_SCORES, scores[i], ROWS, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(scores); i++) {
        ck_assert_mem_eq(scores[i], expected, sizeof scores[i]);
    }
    free(expected);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

TCase *predicting_tests(void)
{
    TCase *tests = tcase_create("predicting");

    tcase_add_loop_test(tests, the_kinds_of_prediction_agree, 0, 2);
    tcase_add_test(tests, what_a_model_cannot_give_is_refused);
    tcase_add_test(tests, arrays_files_and_streams_give_the_same_scores);
    tcase_add_test(tests, large_data_gets_the_same_predictions_on_any_team);
    tcase_add_test(tests, many_threads_share_a_model_and_data);
    return tests;
}
