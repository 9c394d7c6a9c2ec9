/* Training in bfloat16, against a step that is written out with its operands rounded. */
#include "models/pass.h"
#include "support/training.h"
#include "train/plan/advice.h"

#include <math.h>
#include <stdio.h>

#define ROWS 9
#define FEATURES 7
#define HIDDEN 5
#define CLASSES 3
#define RATE 0.5

#define ONE_STEP PLAIN "--hidden 5 --batch 9 --epochs 1 --lr 0.5 --sampling file "

static double rounded(double value)
{
    int exponent = 0;
    const double fraction = frexp(value, &exponent);

    return ldexp(rint(ldexp(fraction, 8)), exponent - 8);
}

static size_t offset_of(const struct model *model, size_t layer, enum tensor_role role)
{
    return layer_tensor(model, layer, role)->offset;
}

static void go_forward(const struct model *model, size_t layer, const double *inputs,
                       double *outputs)
{
    const size_t width = model->widths[layer + 1];
    const float *weights = model->parameters + offset_of(model, layer, TENSOR_WEIGHTS);

    for (size_t k = 0; k < width; k++) {
        outputs[k] = model->parameters[offset_of(model, layer, TENSOR_BIAS) + k];
        for (size_t j = 0; j < model->widths[layer]; j++) {
            outputs[k] += rounded(inputs[j]) * rounded(weights[j * width + k]);
        }
    }
}

static void add_products(const struct model *model, size_t layer, const double *inputs,
                         const double *deltas, double *gradient)
{
    const size_t width = model->widths[layer + 1];
    double *of_weights = gradient + offset_of(model, layer, TENSOR_WEIGHTS);

    for (size_t k = 0; k < width; k++) {
        gradient[offset_of(model, layer, TENSOR_BIAS) + k] += deltas[k];
        for (size_t j = 0; j < model->widths[layer]; j++) {
            of_weights[j * width + k] += rounded(inputs[j]) * rounded(deltas[k]);
        }
    }
}

static void find_softmax_deltas(const double *scores, size_t label, double *deltas)
{
    double total = 0;

    for (size_t k = 0; k < CLASSES; k++) {
        total += exp(scores[k]);
    }
    for (size_t k = 0; k < CLASSES; k++) {
        deltas[k] = exp(scores[k]) / total - (k == label);
    }
}

static void add_row(const struct model *model, const struct dataset *data, size_t row,
                    double *gradient)
{
    const float *top = model->parameters + offset_of(model, 1, TENSOR_WEIGHTS);
    double inputs[FEATURES];
    double hidden[HIDDEN] = {0};
    double hidden_deltas[HIDDEN] = {0};
    double scores[CLASSES] = {0};
    double deltas[CLASSES];

    for (size_t j = 0; j < FEATURES; j++) {
        inputs[j] = data->rows.values[row * FEATURES + j];
    }
    go_forward(model, 0, inputs, hidden);
    for (size_t j = 0; j < HIDDEN; j++) {
        hidden[j] = fmax(hidden[j], 0);
    }
    go_forward(model, 1, hidden, scores);

    find_softmax_deltas(scores, (size_t)data->rows.targets[row], deltas);
    for (size_t j = 0; j < HIDDEN; j++) {
        for (size_t k = 0; hidden[j] > 0 && k < CLASSES; k++) {
            hidden_deltas[j] += rounded(deltas[k]) * rounded(top[j * CLASSES + k]);
        }
    }
    add_products(model, 1, hidden, deltas, gradient);
    add_products(model, 0, inputs, hidden_deltas, gradient);
}

/* From the weights after a run's one step to those of the written-out step. */
static double distance_from_reference(const char *options)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, ROWS, FEATURES, CLASSES, .noise = 0.5});
    struct job job = job_of(data, ONE_STEP "%s", options);
    double gradient[256] = {0};
    double distance = 0;

    job.start = &train(data, ONE_STEP)->predictor;

    const struct model *start = &job.start->model;
    const float *stepped = parameters_of(fit(job));

    ck_assert_uint_le(start->size, COUNT_OF(gradient));
    for (size_t row = 0; row < ROWS; row++) {
        add_row(start, data, row, gradient);
    }
    for (size_t i = 0; i < start->size; i++) {
        distance += fabs(start->parameters[i] - RATE * gradient[i] / ROWS - stepped[i]);
    }
    return distance;
}

static const char *const ways[] = {
    "",
    "--threads 3",
    "--reduce clause --threads 3",
    "--mode hogwild",
    "--mode local",
    "--isa scalar",
};

START_TEST(a_step_rounds_the_operands_of_every_product_and_nothing_else)
{
    char options[64];

    snprintf(options, sizeof options, "--precision bfloat16 %s", ways[_i]);
    ck_assert_double_lt(distance_from_reference(options), 1e-5);
    ck_assert_double_gt(distance_from_reference(ways[_i]), 1e-3);
}

START_TEST(naming_float32_changes_nothing)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 40, 9, .noise = 1});
    const struct outcome *named = train(data, "--hidden 6,4 --precision float32");

    assert_same_bits(named, train(data, "--hidden 6,4"), "float32");
    ck_assert_ptr_null(drove_facts_find(&named->predictor.options, "precision"));
}

#define LONG_RUN "--hidden 200 --batch 64 --epochs 100000 "

static const struct {
    enum layout layout;
    const char *options;
    double gain;
    const char *advice; /* NULL for none */
} advised[] = {
    {LAYOUT_DENSE, LONG_RUN, 1.8, "1.8 times as fast in bfloat16"},
    {LAYOUT_DENSE, LONG_RUN, 1.1, NULL},
    {LAYOUT_DENSE, LONG_RUN "--precision float32", 1.8, NULL},
    {LAYOUT_DENSE, LONG_RUN "--epochs 10", 1.8, NULL},
    {LAYOUT_DENSE, LONG_RUN "--batch 4", 1.8, NULL},
    {LAYOUT_DENSE, LONG_RUN "--hidden 20", 1.8, NULL},
    {LAYOUT_SPARSE, LONG_RUN, 1.8, NULL},
    {LAYOUT_DENSE, "--hidden 4 --precision bfloat16", 1.8, NULL},
    {LAYOUT_DENSE, "--hidden 4 --precision bfloat16", 0.5, "--precision float32 is faster"},
    {LAYOUT_DENSE, "--hidden 4 --precision bfloat16", 0, "--precision float32 is faster"},
    {LAYOUT_SPARSE, "--hidden 4 --precision bfloat16", 1.8, "has no effect"},
};

START_TEST(advice_follows_the_measured_gain)
{
    const struct data_shape shape = {advised[_i].layout, 100, 100, 2, .noise = 1};
    const struct job job = job_of(generate(shape), "%s", advised[_i].options);
    struct heard heard = {0};
    const struct warnings warnings = listen_to_warnings(&heard);
    struct problem problem;
    drove_error error = {0};

    assert_succeeds(drove_problem_prepare(&problem, &job, &error), error);
    drove_advise_on_precision(&problem, advised[_i].gain, &warnings);
    ck_assert_uint_eq(heard.count, advised[_i].advice != NULL);
    if (advised[_i].advice != NULL) {
        assert_contains(heard.text, advised[_i].advice);
    }
    drove_problem_free(&problem);
}

TCase *precision_tests(void)
{
    TCase *tests = tcase_create("precision");

    tcase_add_loop_test(tests, a_step_rounds_the_operands_of_every_product_and_nothing_else, 0,
                        COUNT_OF(ways));
    tcase_add_test(tests, naming_float32_changes_nothing);
    tcase_add_loop_test(tests, advice_follows_the_measured_gain, 0, COUNT_OF(advised));
    return tests;
}
