/* A model of the caller's own: the distance from points, which is least at their mean. */
#include "api/samples.h"

#include <math.h>

struct points {
    struct sample sample;
    float gradient_factor; /* 1 for the true gradient */
};

static double distance(void *context, const float *weights, const uint32_t *rows, size_t count,
                       float *sums)
{
    const struct points *points = context;
    double loss = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < WIDTH; j++) {
            const double gap =
                (double)weights[j] - (double)j - points->sample.values[rows[i] * WIDTH + j];

            loss += gap * gap / 2;
            sums[j] += (float)gap * points->gradient_factor;
        }
    }
    return loss;
}

static drove_data *data_of(struct points *points, const float *start)
{
    drove_data *data = NULL;

    *points = (struct points){make_sample(0, 1), 1};
    assert_ok(drove_data_from_function(&data, ROWS, WIDTH, start, distance, points, &error));
    ck_assert_uint_eq(drove_data_rows(data), ROWS);
    return data;
}

static double optimum(const struct points *points, size_t j)
{
    double sum = 0;

    for (size_t i = 0; i < ROWS; i++) {
        sum += points->sample.values[i * WIDTH + j];
    }
    return (double)j + sum / ROWS;
}

static const char *const modes[] = {
    "",
    "epochs=30 threads=3 reduce=clause",
    "epochs=30 threads=2 mode=hogwild",
    "epochs=30 threads=7 mode=hogwild",
    "epochs=30 threads=3 mode=locked",
    "epochs=30 threads=3 mode=local",
};

START_TEST(every_mode_finds_the_optimum)
{
    struct points points;
    drove_data *data = data_of(&points, NULL);
    drove_model *model = model_of(modes[_i], data);
    size_t count = 0;
    const float *weights = drove_model_weights(model, &count);

    ck_assert_uint_eq(count, WIDTH);
    for (size_t j = 0; j < WIDTH; j++) {
        ck_assert_double_eq_tol(weights[j], optimum(&points, j), 0.1);
    }
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(a_step_from_the_start_is_the_textbooks)
{
    float start[WIDTH] = {8, 8, 8, 8, 8};
    struct points points;
    drove_data *data = data_of(&points, start);

    start[0] = NAN;

    drove_model *model =
        model_of("optimizer=sgd schedule=constant batch=all lr=0.5 l2=0 epochs=1", data);

    for (size_t j = 0; j < WIDTH; j++) {
        ck_assert_double_eq_tol(drove_model_weights(model, NULL)[j], (8 + optimum(&points, j)) / 2,
                                1e-5);
    }
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

START_TEST(sync_mode_gives_the_same_bits_on_any_team)
{
    static const char *const teams[] = {"batch=100 epochs=2 threads=64",
                                        "batch=100 epochs=2 threads=7",
                                        "batch=100 epochs=2 threads=3"};
    struct points points;
    drove_data *data = data_of(&points, NULL);
    drove_model *alone = model_of("batch=100 epochs=2 threads=1", data);

    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        drove_model *model = model_of(teams[i], data);

        ck_assert_mem_eq(drove_model_weights(model, NULL), drove_model_weights(alone, NULL),
                         WIDTH * sizeof(float));
        drove_model_destroy(model);
    }
    drove_model_destroy(alone);
    drove_data_destroy(data);
}
END_TEST

START_TEST(the_gradient_check_tells_right_from_wrong)
{
    struct points points;
    drove_data *data = data_of(&points, NULL);
    drove_trainer *trainer = trainer_of("");
    double difference = NAN;

    assert_ok(drove_trainer_check_gradient(trainer, data, &difference, &error));
    ck_assert_double_lt(difference, 1e-2);

    points.gradient_factor = 2;
    assert_fails(drove_trainer_check_gradient(trainer, data, &difference, &error), DROVE_BAD_INPUT,
                 "the gradient is wrong");
    ck_assert_double_gt(difference, 0.2);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(it_offers_its_weights_and_nothing_else)
{
    struct points points;
    drove_data *function = data_of(&points, NULL);
    drove_data *rows = sample_data(2);
    drove_model *own = model_of("epochs=1", function);
    drove_model *built_in = model_of("epochs=1", rows);
    drove_report *report = NULL;
    float predictions[ROWS];

    assert_fails(drove_model_save(own, "model", &error), DROVE_BAD_OPTION, "of your own");
    assert_fails(drove_model_predict(own, rows, NULL, DROVE_VALUES, predictions, ROWS, &error),
                 DROVE_BAD_OPTION, "of your own");
    assert_fails(drove_model_evaluate(&report, built_in, function, NULL, &error), DROVE_BAD_OPTION,
                 "gradient function");
    ck_assert_uint_eq(drove_model_width(own, DROVE_VALUES), 0);
    ck_assert_ptr_null(drove_model_weights(built_in, NULL));

    drove_model_destroy(own);
    drove_model_destroy(built_in);
    drove_data_destroy(rows);
    drove_data_destroy(function);
}
END_TEST

START_TEST(impossible_sizes_and_starts_are_refused)
{
    const float start[] = {0, INFINITY};
    drove_data *data = NULL;

    assert_fails(drove_data_from_function(&data, 0, 1, NULL, distance, NULL, &error),
                 DROVE_BAD_OPTION, "rows");
    assert_fails(drove_data_from_function(&data, 1, SIZE_MAX, NULL, distance, NULL, &error),
                 DROVE_BAD_OPTION, "parameters");
    assert_fails(drove_data_from_function(&data, 1, 2, start, distance, NULL, &error),
                 DROVE_BAD_INPUT, "start[1]");
}
END_TEST

TCase *custom_tests(void)
{
    TCase *tests = tcase_create("custom");

    tcase_add_loop_test(tests, every_mode_finds_the_optimum, 0, COUNT_OF(modes));
    tcase_add_test(tests, a_step_from_the_start_is_the_textbooks);
    tcase_add_test(tests, sync_mode_gives_the_same_bits_on_any_team);
    tcase_add_test(tests, the_gradient_check_tells_right_from_wrong);
    tcase_add_test(tests, it_offers_its_weights_and_nothing_else);
    tcase_add_test(tests, impossible_sizes_and_starts_are_refused);
    return tests;
}
