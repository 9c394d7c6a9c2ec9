/* The multilayer perceptron. Its arithmetic is in network.c and layers/. */
#include "data/curvature.h"
#include "models/layers/layer.h"
#include "models/network.h"
#include "models/recipe.h"

#include <math.h>

#define DEFAULT_HIDDEN_WIDTH 128

/* Rows whose squared length is beyond this call for a lower rate. */
#define USUAL_ROW_CURVATURE 256.0

/* The steps of a run in which the optimisers' own rates get far enough. */
#define USUAL_STEPS 1000.0
#define MOST_SHORT_RUN_GAIN 2

#define MOST_AVERAGING_GAIN 4

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    struct layer_widths *hidden = &model->settings.hidden;

    if (hidden->count == 0) {
        *hidden = (struct layer_widths){1, {DEFAULT_HIDDEN_WIDTH}};
    }
    for (size_t i = 0; i < hidden->count; i++) {
        if (hidden->widths[i] == 0 || hidden->widths[i] > MAX_LAYER_WIDTH) {
            return FAIL(error, DROVE_BAD_OPTION, "a hidden layer has 1 to %zu units, not %zu",
                        MAX_LAYER_WIDTH, hidden->widths[i]);
        }
    }

    model->settings.rank = 0;
    drove_network_shape(model, schema, NULL);
    return true;
}

/* Glorot and Bengio's uniform start, which keeps signals about as large from layer to layer. */
static bool start(struct model *model, const struct start_query *query, drove_error *error)
{
    for (size_t t = 0; t < model->tensor_count; t++) {
        const struct tensor *tensor = &model->tensors[t];
        const double bound = sqrt(6 / (double)(tensor->rows + tensor->width));

        if (tensor->role == TENSOR_WEIGHTS &&
            !drove_model_randomize(model, tensor, bound, query, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < model->stack_size; i++) {
        if (model->stack[i].kind->start != NULL) {
            model->stack[i].kind->start(model, model->stack[i].depth);
        }
    }
    return true;
}

static bool finish(struct model *model, const struct view *view, const struct kernels *kernels,
                   const struct ranks *ranks, drove_error *error)
{
    (void)kernels;
    (void)ranks;
    (void)error;

    drove_network_fold(model, &view->data->schema);
    return true;
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    const size_t batch = larger(drove_batch_for(profile, 64, 128), 4);

    (void)model;
    return (struct recipe){
        .optimizer = "adam",
        .batch = batch,
        .worker_batch = batch,
        .epochs = drove_epochs_for(profile, 500000, 10, 50),
        .l2 = 1 / (double)profile->rows,
    };
}

/* An adaptive step moves a weight by about the rate at most, so a run of few steps, on few rows or
 * in large batches, needs a higher one. The default epochs count, so that --epochs changes no rate.
 */
static double short_run_gain(const struct rate_query *query)
{
    const size_t epochs = recipe(query->model, query->profile).epochs;
    const size_t steps = epochs * divide_up(query->profile->rows, query->batch);

    return fmin(sqrt(USUAL_STEPS / (double)steps), MOST_SHORT_RUN_GAIN);
}

/* No formula bounds a network's curvature. These rates suit rows of a usual length in batches of
 * 128, and fall for longer rows and for smaller, noisier batches. */
static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    const struct optimizer *optimizer = query->optimizer;
    const double batch_factor = sqrt(fmin((double)query->batch / 128, 1));
    double curvature = 0;

    if (!drove_row_curvature(query->view, NULL, &curvature, error)) {
        return false;
    }

    const double excess = fmax(curvature / USUAL_ROW_CURVATURE, 1);

    if (optimizer->network_rate > 0) {
        *rate = optimizer->network_rate * fmax(batch_factor, short_run_gain(query)) / sqrt(excess);
    } else {
        const double if_gentle = optimizer->uses_momentum ? 0.5 : 0.25;
        const bool is_gentle = query->model->loss->has_bounded_slope;

        *rate = if_gentle * (is_gentle ? 1 : 0.2) * batch_factor / excess;
    }
    return true;
}

static double averaging_gain(double workers, const struct rate_query *query)
{
    (void)query;
    return fmin(sqrt(workers), MOST_AVERAGING_GAIN);
}

const struct model_kind drove_mlp = {
    .name = "mlp",
    .task = TASK_AUTO,
    .shape = shape,
    .recipe = recipe,
    .choose_rate = choose_rate,
    .averaging_gain = averaging_gain,
    .start = start,
    .forward = drove_network_forward,
    .backward = drove_network_backward,
    .finish = finish,
};
