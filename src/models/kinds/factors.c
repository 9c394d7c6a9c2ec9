#include "models/kinds/factors.h"

#include "optim/update.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_RANK 16

/* Rows of one item in one batch add up their steps; this many are safe. */
#define SAFE_REPEATS 8.0

bool drove_shape_factors(struct model *model, const struct schema *schema, drove_error *error)
{
    const size_t rank = model->settings.rank != 0 ? model->settings.rank : DEFAULT_RANK;

    if (rank >= MAX_LAYER_WIDTH) {
        return FAIL(error, DROVE_BAD_OPTION, "the rank must be below %zu", MAX_LAYER_WIDTH);
    }

    model->settings = (struct model_settings){.kind = model->settings.kind, .rank = rank};
    model->layers = 1;
    model->widths[0] = schema->features;
    model->widths[1] = rank + 1;
    model->outputs = 1;
    drove_model_add_tensor(model, (struct tensor){"mean", TENSOR_FIXED, .rows = 1, .width = 1});
    drove_model_add_tensor(model, (struct tensor){"factors", TENSOR_WEIGHTS, STORAGE_EMBEDDING,
                                                  .rows = schema->features, .width = rank + 1});
    return true;
}

bool drove_randomize_factors(struct model *model, const struct start_query *query,
                             drove_error *error)
{
    const struct tensor *factors = feature_tensor(model);
    const size_t rank = model->settings.rank;

    if (!drove_model_randomize(model, factors, 0.3 / sqrt((double)rank), query, error)) {
        return false;
    }
    for (size_t row = 0; row < factors->rows; row++) {
        model->parameters[factors->offset + row * factors->width + rank] = 0;
    }
    return true;
}

size_t drove_safe_factor_batch(const struct profile *profile)
{
    const size_t safe_batch = (size_t)(SAFE_REPEATS / profile->top_share);

    return drove_batch_for(profile, 64, smaller(safe_batch, 4096));
}

/* The gradient is a mean over the batch, in which most users occur once: for each row to take
 * its usual step, the rate grows with the batch. */
double drove_factor_rate(const struct rate_query *query, double rate_per_row)
{
    const double batch = fmin((double)query->batch, SAFE_REPEATS / query->profile->top_share);
    const double adaptive_rate = query->optimizer->linear_rate / 3;

    /* A strong penalty bends the objective more than the rows do. */
    const double most_stable = query->l2 > 0 ? 1 / (SAFE_REPEATS * query->l2) : INFINITY;

    return adaptive_rate > 0 ? adaptive_rate : fmin(rate_per_row, most_stable) * batch;
}

double drove_penalize_by_use(const struct tensor *tensor, const float *values,
                             const struct penalty *penalty, const struct profile *profile)
{
    double total = 0;

    for (size_t row = 0; row < tensor->rows; row++) {
        total += drove_penalize(*penalty, values + row * tensor->width, tensor->width) *
                 profile->frequencies[row] / (double)profile->rows;
    }
    return total;
}

/* A product of two factors must grow by the ratings' scale, so each takes its square root. */
static void fold(const struct predictor *predictor, struct folded *folded)
{
    const struct model *model = &predictor->model;
    const float *factors = model->parameters + feature_tensor(model)->offset;
    const size_t bias_at = folded->outputs - 1;
    const double unit = predictor->scaling.target_scale;

    for (size_t i = 0; i < folded->features * folded->outputs; i++) {
        folded->weights[i] = factors[i] * (i % folded->outputs == bias_at ? unit : sqrt(unit));
    }
    folded->intercepts[bias_at] = predictor->scaling.target_shift + unit * model->parameters[0];
    folded->first_readable = bias_at;
}

static void name_output(const struct predictor *predictor, size_t output, char *name, size_t size)
{
    if (output < predictor->model.settings.rank) {
        snprintf(name, size, "factor%zu", output + 1);
    } else {
        snprintf(name, size, "bias");
    }
}

const struct folding drove_factor_folding = {"bias", fold, name_output};
