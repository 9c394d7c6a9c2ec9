/* Every model's loss against a formula, and its gradient against finite differences. */
#include "models/layers/layer.h"
#include "models/score.h"
#include "support/training.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ROWS 101
#define MOST_UNITS 32

static const struct {
    size_t classes;
    const char *options;
} models[] = {
    {2, "--model logistic"},
    {5, "--model logistic"},
    {2, "--model svm"},
    {3, "--model svm"},
    {0, "--model linear"},
    {2, "--model mlp --hidden 17"},
    {4, "--model mlp --hidden 6,1,5 --activation tanh"},
    {0, "--model mlp --hidden 7,18"},
    {0, "--model mlp --hidden 3 --activation tanh"},
    {2, "--loss squared-hinge"},
    {3, "--loss squared-hinge --hidden 5"},
    {0, "--loss huber"},
    {0, "--quantile 0.75 --hidden 4"},
    {0, "--loss poisson --hidden 3 --activation tanh"},
    {0, "--model pca --rank 1"},
    {0, "--model pca --rank 4"},
};

/* A model with its parameters in double precision, on rows written out in full. */
struct subject {
    const struct model *model;
    const struct dataset *data;
    double *parameters;
};

static const double *values_of(const struct subject *subject, const char *stem, size_t layer)
{
    char name[32];

    snprintf(name, sizeof name, subject->model->layers > 1 ? "%s.%zu" : "%s", stem, layer);
    return subject->parameters + drove_model_tensor(subject->model, name)->offset;
}

static void apply_layer(const struct subject *subject, size_t layer, double *units)
{
    const struct model *model = subject->model;
    const size_t width = model->widths[layer + 1];
    const double *weights = values_of(subject, "weights", layer);
    double sums[MOST_UNITS] = {0};

    memcpy(sums, values_of(subject, "bias", layer), width * sizeof *sums);
    for (size_t j = 0; j < model->widths[layer]; j++) {
        for (size_t k = 0; k < width; k++) {
            sums[k] += units[j] * weights[j * width + k];
        }
    }
    for (size_t k = 0; layer + 1 < model->layers && k < width; k++) {
        sums[k] = model->settings.activation == drove_activation_number("tanh") ? tanh(sums[k])
                                                                                : fmax(sums[k], 0);
    }
    memcpy(units, sums, sizeof sums);
}

static bool has_loss(const struct model *model, const char *name)
{
    return strcmp(model->loss->name, name) == 0;
}

static double loss_of_value(const struct model *model, double score, double target)
{
    const double miss = fabs(score - target);

    if (has_loss(model, "poisson")) {
        return (target > 0 ? target * log(target / exp(score)) : 0) - target + exp(score);
    }
    if (has_loss(model, "quantile")) {
        return miss * (score < target ? 0.75 : 0.25);
    }
    return has_loss(model, "huber") && miss > 1 ? miss - 0.5 : miss * miss / 2;
}

static double hinge(const struct model *model, double margin)
{
    return pow(fmax(1 - margin, 0), has_loss(model, "squared-hinge") ? 2 : 1);
}

static double network_loss(const struct subject *subject, double *units, double target)
{
    const struct model *model = subject->model;
    const bool is_svm = !has_loss(model, "logistic");
    double sum = 0;

    for (size_t layer = 0; layer < model->layers; layer++) {
        apply_layer(subject, layer, units);
    }
    if (subject->data->schema.task == TASK_REGRESS) {
        return loss_of_value(model, units[0], target);
    }
    if (model->outputs == 1) {
        const double margin = target == 1 ? units[0] : -units[0];

        return is_svm ? hinge(model, margin) : log1p(exp(-margin));
    }

    for (size_t k = 0; k < model->outputs; k++) {
        sum += is_svm ? hinge(model, k == (size_t)target ? units[k] : -units[k]) : exp(units[k]);
    }
    return is_svm ? sum : log(sum) - units[(size_t)target];
}

static double pca_loss(const struct subject *subject, const double *x)
{
    const size_t rank = subject->model->outputs;
    const double *mean = values_of(subject, "mean", 0);
    const double *components = values_of(subject, "components", 0);
    double scores[MOST_UNITS] = {0};
    double unexplained = 0;

    for (size_t j = 0; j < subject->data->schema.features; j++) {
        unexplained += pow(x[j] - mean[j], 2);
        for (size_t k = 0; k < rank; k++) {
            scores[k] += (x[j] - mean[j]) * components[j * rank + k];
        }
    }
    for (size_t k = 0; k < rank; k++) {
        unexplained -= scores[k] * scores[k];
    }
    return unexplained / 2;
}

static double rating_loss(const struct subject *subject, const uint32_t *pair, double target)
{
    const size_t rank = subject->model->settings.rank;
    const double *user = values_of(subject, "factors", 0) + pair[0] * (rank + 1);
    const double *item = values_of(subject, "factors", 0) + pair[1] * (rank + 1);
    double score = *values_of(subject, "mean", 0) + user[rank] + item[rank];

    for (size_t k = 0; k < rank; k++) {
        score += user[k] * item[k];
    }
    return pow(score - target, 2) / 2;
}

static double row_loss(const struct subject *subject, size_t row)
{
    const struct rows *rows = &subject->data->rows;
    double x[MOST_UNITS] = {0};

    if (rows->layout == LAYOUT_PAIRS) {
        return rating_loss(subject, rows->columns + 2 * row, rows->targets[row]);
    }
    for (size_t j = 0; j < subject->data->schema.features; j++) {
        x[j] = feature_at(subject->data, row, j);
    }
    return strcmp(subject->model->settings.kind->name, "pca") == 0
               ? pca_loss(subject, x)
               : network_loss(subject, x, rows->targets[row]);
}

static double mean_loss(const struct subject *subject)
{
    const float *weights = subject->data->rows.weights;
    double sum = 0;
    double total = 0;

    for (size_t row = 0; row < ROWS; row++) {
        sum += weights[row] * row_loss(subject, row);
        total += weights[row];
    }
    return sum / total;
}

static double slope_along(const struct subject *subject, size_t parameter)
{
    const double step = 1e-7;
    const double value = subject->parameters[parameter];

    subject->parameters[parameter] = value + step;

    const double above = mean_loss(subject);

    subject->parameters[parameter] = value - step;

    const double below = mean_loss(subject);

    subject->parameters[parameter] = value;
    return (above - below) / (2 * step);
}

/* The sum of the rows' gradients over that of their weights. */
static const float *mean_gradient(const struct subject *subject, const char *isa)
{
    struct view view = drove_view_of(subject->data, NO_SCALING);
    float *gradient = lasting(subject->model->size, sizeof *gradient);
    uint32_t rows[ROWS];
    drove_error error;
    float total = 0;
    double loss = 0;

    for (uint32_t row = 0; row < ROWS; row++) {
        rows[row] = row;
        total += subject->data->rows.weights[row];
    }
    view.weight_factor = 1 / total;
    assert_succeeds(drove_sum_gradient(subject->model, &view, drove_kernels_choose(isa, &error),
                                       rows, ROWS, gradient, &loss, &error),
                    error);
    assert_near(loss, mean_loss(subject), 1e-5);
    return gradient;
}

/* The gradient that a step of the trainer follows. */
static const float *step_from(const struct predictor *start, const struct dataset *data)
{
    struct job job = job_of(data, PLAIN "--lr 0.0625 --batch all --epochs 1 --threads 3");
    float *gradient = lasting(start->model.size, sizeof *gradient);

    job.start = start;

    const float *after = parameters_of(fit(job));

    for (size_t i = 0; i < start->model.size; i++) {
        gradient[i] = 16 * (start->model.parameters[i] - after[i]);
    }
    return gradient;
}

static void assert_gradient_is_right(const struct dataset *data, const char *options)
{
    const struct predictor *predictor =
        &train(data, PLAIN "--lr 0.05 --batch 20 --epochs 1 --noise 3 %s", options)->predictor;
    const struct model *model = &predictor->model;
    const struct subject subject = {model, data, lasting(model->size, sizeof(double))};

    for (size_t i = 0; i < model->size; i++) {
        subject.parameters[i] = model->parameters[i];
    }

    const float *vector = mean_gradient(&subject, NULL);
    const float *scalar = mean_gradient(&subject, "scalar");
    const float *stepped =
        model->settings.kind->project == NULL ? step_from(predictor, data) : vector;

    for (const struct tensor *tensor = model->tensors; tensor <= feature_tensor(model); tensor++) {
        const size_t count = tensor->role != TENSOR_FIXED ? tensor->rows * tensor->width : 0;

        for (size_t i = tensor->offset; i < tensor->offset + count; i++) {
            const double slope = slope_along(&subject, i);

            assert_near(vector[i], slope, 1e-5);
            assert_near(scalar[i], slope, 1e-5);
            assert_near(stepped[i], slope, 1e-5);
        }
    }
}

START_TEST(the_gradient_is_the_slope_of_the_loss)
{
    static const enum layout layouts[] = {LAYOUT_SPARSE, LAYOUT_DENSE, LAYOUT_BYTES};

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const struct data_shape shape = {layouts[i], ROWS, 9, models[_i].classes, .weighted = true};
        struct dataset *data = generate(shape);

        for (size_t row = 0; strstr(models[_i].options, "poisson") != NULL && row < ROWS; row++) {
            data->rows.targets[row] = floorf(fabsf(2 * data->rows.targets[row]));
        }
        assert_gradient_is_right(data, models[_i].options);
    }
}

START_TEST(the_gradient_of_ratings_is_the_slope_of_their_loss)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_PAIRS, ROWS, 15, .weighted = true});

    assert_gradient_is_right(data, "--rank 1");
    assert_gradient_is_right(data, "--rank 18");
}

START_TEST(huge_scores_give_finite_losses)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, 9, 2 + _i, .noise = 1});
    const struct model *model = &train(data, PLAIN "--lr 0.1 --epochs 2")->predictor.model;
    const struct view view = drove_view_of(data, NO_SCALING);
    float scores[3 * ROWS];
    float losses[ROWS];
    drove_error error;
    double largest = 0;

    multiply_features(data, 1e6F);
    assert_succeeds(drove_score(model, &view, drove_kernels_choose(NULL, &error),
                                (struct range){0, ROWS}, scores, losses, &error),
                    error);
    for (size_t row = 0; row < ROWS; row++) {
        ck_assert(isfinite(losses[row]) && losses[row] >= 0);
        largest = fmax(largest, losses[row]);
    }
    ck_assert_double_gt(largest, 1e4);
}

TCase *gradients_tests(void)
{
    TCase *tests = tcase_create("gradients");

    tcase_add_loop_test(tests, the_gradient_is_the_slope_of_the_loss, 0, COUNT_OF(models));
    tcase_add_test(tests, the_gradient_of_ratings_is_the_slope_of_their_loss);
    tcase_add_loop_test(tests, huge_scores_give_finite_losses, 0, 2);
    return tests;
}
