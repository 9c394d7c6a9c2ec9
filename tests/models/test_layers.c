/* Training with each layer, against a network in double precision that has no backward pass: its
 * gradient is the finite difference of a whole batch's loss. */
#include "models/layers/layer.h"
#include "models/score.h"
#include "support/training.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ROWS 41 /* five batches, and a last of one row */
#define BATCH 8
#define EPOCHS 2
#define RATE 0.125
#define MOST_UNITS 8

#define STEPS PLAIN "--sampling file --batch 8 --epochs 2 --lr 0.125 --hidden 7,4 "

typedef double batch_units[BATCH][MOST_UNITS];

struct reference {
    struct model model; /* for its shape */
    const struct dataset *data;
    double *parameters;

    /* Of the present step: */
    struct range rows;
    size_t epoch;
    size_t step;
    double means[MAX_LAYERS][MOST_UNITS];
    double variances[MAX_LAYERS][MOST_UNITS];
};

static double *values_of(const struct reference *net, const char *stem, size_t layer)
{
    char name[32];

    snprintf(name, sizeof name, "%s.%zu", stem, layer);
    return net->parameters + drove_model_tensor(&net->model, name)->offset;
}

static void multiply(const struct reference *net, size_t layer, double *units)
{
    const size_t width = net->model.widths[layer + 1];
    const double *weights = values_of(net, "weights", layer);
    double sums[MOST_UNITS] = {0};

    for (size_t j = 0; j < net->model.widths[layer]; j++) {
        for (size_t k = 0; k < width; k++) {
            sums[k] += units[j] * weights[j * width + k];
        }
    }
    memcpy(units, sums, sizeof sums);
}

static void normalize(struct reference *net, size_t layer, size_t k, batch_units units)
{
    const size_t rows = net->rows.count;
    double mean = 0;
    double variance = 0;

    for (size_t i = 0; i < rows; i++) {
        mean += units[i][k] / (double)rows;
    }
    for (size_t i = 0; i < rows; i++) {
        variance += pow(units[i][k] - mean, 2) / (double)rows;
    }
    if (rows == 1) {
        mean = values_of(net, "mean", layer)[k];
        variance = values_of(net, "variance", layer)[k];
    }
    for (size_t i = 0; i < rows; i++) {
        units[i][k] =
            values_of(net, "gain", layer)[k] * (units[i][k] - mean) / sqrt(variance + 1e-5);
    }
    net->means[layer][k] = mean;
    net->variances[layer][k] = variance;
}

static double activate(const struct reference *net, double x)
{
    const char *name = drove_activations[net->model.settings.activation]->name;

    if (strcmp(name, "gelu") == 0) {
        return x * erfc(-x / sqrt(2)) / 2;
    }
    return strcmp(name, "tanh") == 0 ? tanh(x) : fmax(x, 0);
}

/* Models depend on this recipe. */
static double mask(const struct reference *net, size_t layer, size_t row, size_t column)
{
    const double chance = net->model.settings.dropout;
    const uint64_t of_epoch = random_bits(random_key(1, FOR_ORDER, net->epoch), 0);
    const uint64_t of_row = random_bits(random_bits(random_bits(of_epoch, net->step), layer), row);

    return random_word((uint32_t)of_row, (uint32_t)column) * 0x1p-32 < chance ? 0
                                                                              : 1 / (1 - chance);
}

static void apply_layer(struct reference *net, size_t layer, batch_units units)
{
    const bool is_hidden = layer + 1 < net->model.layers;

    for (size_t i = 0; i < net->rows.count; i++) {
        multiply(net, layer, units[i]);
    }
    for (size_t k = 0; k < net->model.widths[layer + 1]; k++) {
        if (is_hidden && net->model.settings.batch_norm) {
            normalize(net, layer, k, units);
        }
        for (size_t i = 0; i < net->rows.count; i++) {
            const double x = units[i][k] + values_of(net, "bias", layer)[k];

            units[i][k] =
                is_hidden ? activate(net, x) * mask(net, layer, net->rows.first + i, k) : x;
        }
    }
}

static double batch_loss(struct reference *net)
{
    batch_units units = {{0}};
    double loss = 0;

    for (size_t i = 0; i < net->rows.count; i++) {
        for (size_t j = 0; j < net->model.widths[0]; j++) {
            units[i][j] = feature_at(net->data, net->rows.first + i, j);
        }
    }
    for (size_t layer = 0; layer < net->model.layers; layer++) {
        apply_layer(net, layer, units);
    }
    for (size_t i = 0; i < net->rows.count; i++) {
        const size_t target = (size_t)net->data->rows.targets[net->rows.first + i];

        loss += log(exp(units[i][0]) + exp(units[i][1]) + exp(units[i][2])) - units[i][target];
    }
    return loss / (double)net->rows.count;
}

static double slope_along(struct reference *net, size_t parameter)
{
    const double step = 1e-7;
    const double value = net->parameters[parameter];

    net->parameters[parameter] = value + step;

    const double above = batch_loss(net);

    net->parameters[parameter] = value - step;

    const double below = batch_loss(net);

    net->parameters[parameter] = value;
    return (above - below) / (2 * step);
}

static void follow_statistics(struct reference *net)
{
    const double share = 0.1 / (1 - pow(0.9, (double)net->step));

    for (size_t layer = 0; layer + 1 < net->model.layers; layer++) {
        double *mean = values_of(net, "mean", layer);
        double *variance = values_of(net, "variance", layer);

        for (size_t k = 0; k < net->model.widths[layer + 1]; k++) {
            mean[k] += share * (net->means[layer][k] - mean[k]);
            variance[k] += share * (net->variances[layer][k] * BATCH / (BATCH - 1) - variance[k]);
        }
    }
}

static void take_step(struct reference *net, double decay)
{
    const struct model *model = &net->model;
    double *after = lasting(model->size, sizeof *after);

    for (const struct tensor *tensor = model->tensors; tensor <= feature_tensor(model); tensor++) {
        const double kept = tensor->role == TENSOR_WEIGHTS ? 1 - RATE * decay : 1;

        for (size_t i = tensor->offset; i < tensor->offset + tensor->rows * tensor->width; i++) {
            after[i] = kept * net->parameters[i];
            after[i] -= is_statistic(tensor) ? 0 : RATE * slope_along(net, i);
        }
    }
    batch_loss(net);
    net->parameters = after;
    if (model->settings.batch_norm && net->rows.count > 1) {
        follow_statistics(net);
    }
}

static void fold(const struct reference *net, size_t layer)
{
    const size_t width = net->model.widths[layer + 1];

    for (size_t k = 0; k < width; k++) {
        const double factor =
            values_of(net, "gain", layer)[k] / sqrt(values_of(net, "variance", layer)[k] + 1e-5);

        values_of(net, "bias", layer)[k] -= factor * values_of(net, "mean", layer)[k];
        for (size_t j = 0; j < net->model.widths[layer]; j++) {
            values_of(net, "weights", layer)[j * width + k] *= factor;
        }
    }
}

static struct reference *train_reference(const struct job *job)
{
    struct reference *net = lasting(1, sizeof *net);
    struct model *model = &net->model;
    drove_error error;

    net->data = job->training.data;
    assert_succeeds(
        drove_model_create(model, &job->settings.model, &net->data->schema, &error) &&
            model->settings.kind->start(model, &(struct start_query){.seed = 1}, &error),
        error);
    net->parameters = lasting(model->size, sizeof(double));
    for (size_t i = 0; i < model->size; i++) {
        net->parameters[i] = model->parameters[i];
    }
    drove_model_free(model);

    for (net->epoch = 0; net->epoch < EPOCHS; net->epoch++) {
        for (size_t first = 0; first < ROWS; first += BATCH) {
            net->rows = (struct range){first, smaller(BATCH, ROWS - first)};
            net->step++;
            take_step(net, job->settings.steps.weight_decay);
        }
    }
    for (size_t layer = 0; model->settings.batch_norm && layer + 1 < model->layers; layer++) {
        fold(net, layer);
    }
    return net;
}

static void assert_same_network(const struct reference *net, const struct model *trained)
{
    ck_assert_uint_eq(trained->tensor_count, 2 * trained->layers);
    for (size_t t = 0; t < trained->tensor_count; t++) {
        const struct tensor *tensor = &trained->tensors[t];
        const double *expected =
            net->parameters + drove_model_tensor(&net->model, tensor->name)->offset;

        for (size_t i = 0; i < tensor->rows * tensor->width; i++) {
            assert_near(trained->parameters[tensor->offset + i], expected[i],
                        5e-5 * fmax(fabs(expected[i]), 1));
        }
    }
}

static const struct {
    enum layout layout;
    const char *options;
} networks[] = {
    {LAYOUT_DENSE, "--activation gelu"},
    {LAYOUT_DENSE, "--dropout 0.3"},
    {LAYOUT_SPARSE, "--dropout 0.5 --activation tanh"},
    {LAYOUT_DENSE, "--weight-decay 0.2"},
    {LAYOUT_DENSE, "--batch-norm"},
    {LAYOUT_SPARSE, "--batch-norm --activation tanh"},
    {LAYOUT_BYTES, "--batch-norm --dropout 0.2 --activation gelu --weight-decay 0.1"},
};

START_TEST(twelve_steps_follow_the_slope_of_each_batchs_loss)
{
    static const char *const ways[] = {
        "",           "--isa scalar",   "--threads 3", "--threads 64",
        "--clip 1e6", "--mode hogwild", "--mode local"};
    const struct dataset *data =
        generate((struct data_shape){networks[_i].layout, ROWS, 5, .classes = 3});
    const struct job job = job_of(data, STEPS "%s", networks[_i].options);
    const struct reference *net = train_reference(&job);

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        assert_same_network(
            net, &train(data, STEPS "%s %s", networks[_i].options, ways[i])->predictor.model);
    }
}

START_TEST(a_prediction_does_not_depend_on_the_other_rows)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, 5, .classes = 3});
    const struct model *model =
        &train(data, STEPS "--batch-norm --dropout 0.3 --activation gelu")->predictor.model;
    const struct view view = drove_view_of(data, NO_SCALING);
    drove_error error;
    const struct kernels *kernels = drove_kernels_choose(NULL, &error);
    float together[ROWS][3];
    float alone[3];

    assert_succeeds(
        drove_score(model, &view, kernels, (struct range){0, ROWS}, *together, NULL, &error),
        error);
    for (size_t row = 0; row < ROWS; row++) {
        assert_succeeds(
            drove_score(model, &view, kernels, (struct range){row, 1}, alone, NULL, &error), error);
        ck_assert_mem_eq(alone, together[row], sizeof alone);
    }
}

START_TEST(the_folded_model_has_the_loss_that_training_reported)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, 5, .classes = 3});
    const struct outcome *outcome = train(data, STEPS "--batch-norm --dropout 0.3 --average");
    const struct view view = drove_view_of(data, NO_SCALING);
    float scores[ROWS * 3];
    float losses[ROWS];
    drove_error error;
    double loss = 0;

    assert_succeeds(drove_score(&outcome->predictor.model, &view,
                                drove_kernels_choose(NULL, &error), (struct range){0, ROWS}, scores,
                                losses, &error),
                    error);
    for (size_t row = 0; row < ROWS; row++) {
        loss += losses[row] / ROWS;
    }
    assert_near(loss, outcome->report.objective, 1e-5);
}

START_TEST(every_mode_learns_with_every_layer)
{
    static const char *const modes[] = {
        "hogwild", "hogwild --hot 0 --optimizer adarevision", "locked", "local", "downpour",
    };
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 8001, 9, .classes = 3});
    static const char *const teams[] = {"3", "7", "64 --simulate"};

    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        const struct outcome *outcome =
            train(data,
                  "--hidden 24 --batch-norm --dropout 0.1 --activation gelu --weight-decay 0.01 "
                  "--batch 8 --epochs 6 --lr 0.02 --mode %s --threads %s",
                  modes[_i], teams[i]);

        ck_assert_double_lt(outcome->report.objective, log(3) / 2);
    }
}

/* Two units, of one row or of two, must be dropped together as often as chance has it. */
START_TEST(masks_are_fair_and_independent)
{
    enum {
        SIDE = 500
    };
    const uint32_t threshold = UINT32_MAX / 5;
    double dropped = 0;
    double with_next_column = 0;
    double with_next_row = 0;

    for (uint32_t row = 0; row < SIDE; row++) {
        const uint32_t key = (uint32_t)random_bits(7, row);
        const uint32_t next_key = (uint32_t)random_bits(7, row + 1);

        for (uint32_t column = 0; column < SIDE; column++) {
            if (random_word(key, column) < threshold) {
                dropped++;
                with_next_column += random_word(key, column + 1) < threshold;
                with_next_row += random_word(next_key, column) < threshold;
            }
        }
    }
    assert_near(dropped / (SIDE * SIDE), 0.2, 0.003);
    assert_near(with_next_column / dropped, 0.2, 0.007);
    assert_near(with_next_row / dropped, 0.2, 0.007);
}

/* With no gradient, Adam takes no step, and decay alone is left. */
START_TEST(weight_decay_is_not_rescaled_by_the_optimizer)
{
    struct dataset *data =
        generate((struct data_shape){_i ? LAYOUT_SPARSE : LAYOUT_DENSE, ROWS, .features = 5});
    const struct outcome *first = train(data, PLAIN "--lr 0.1 --epochs 3");
    struct job job = job_of(data, "--optimizer adam --schedule constant --lr 0.1 --batch all "
                                  "--epochs 4 --weight-decay 0.5");

    multiply_features(data, 0);
    job.start = &first->predictor;

    const double *after = linear_weights(fit(job));

    for (size_t j = 0; j < 5; j++) {
        assert_near(after[j], linear_weights(first)[j] * pow(0.95, 4), 1e-6);
    }
}

TCase *layers_tests(void)
{
    TCase *tests = tcase_create("layers");

    tcase_add_loop_test(tests, twelve_steps_follow_the_slope_of_each_batchs_loss, 0,
                        COUNT_OF(networks));
    tcase_add_test(tests, a_prediction_does_not_depend_on_the_other_rows);
    tcase_add_test(tests, the_folded_model_has_the_loss_that_training_reported);
    tcase_add_loop_test(tests, every_mode_learns_with_every_layer, 0, 5);
    tcase_add_test(tests, masks_are_fair_and_independent);
    tcase_add_loop_test(tests, weight_decay_is_not_rescaled_by_the_optimizer, 0, 2);
    return tests;
}
