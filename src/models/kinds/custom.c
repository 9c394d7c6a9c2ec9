/* A model of the caller's own: one tensor, and a function that gives whole gradients. Nothing is
 * known of its curvature, so the default optimiser is one that needs no such knowledge. */
#include "machine/memory_limit.h"
#include "models/recipe.h"

#include <string.h>

#define CAUTIOUS_RATE 0.05

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    const size_t batch = drove_batch_for(profile, 32, 256);

    (void)model;
    return (struct recipe){
        .optimizer = "adagrad",
        .batch = batch,
        .worker_batch = smaller(batch, 16),
        .epochs = drove_epochs_for(profile, 1000000, 10, 100),
    };
}

static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    (void)error;
    *rate = query->optimizer->linear_rate > 0 ? query->optimizer->linear_rate : CAUTIOUS_RATE;
    return true;
}

static double sum_gradient(const struct model *model, const float *weights, const uint32_t *rows,
                           size_t count, float *sums)
{
    return model->custom->gradient(model->custom->context, weights, rows, count, sums);
}

static const struct model_kind custom_kind = {
    .name = "custom",
    .task = TASK_NONE,
    .recipe = recipe,
    .choose_rate = choose_rate,
    .sum_gradient = sum_gradient,
};

bool drove_model_create_custom(struct model *model, const struct custom_model *custom,
                               drove_error *error)
{
    *model = (struct model){.settings.kind = &custom_kind, .custom = custom, .terms_per_row = 1};
    if (!drove_memory_require((double)custom->parameters * sizeof(float), "the model", error)) {
        return false;
    }

    drove_model_add_tensor(
        model, (struct tensor){"weights", TENSOR_WEIGHTS, .rows = custom->parameters, .width = 1});
    model->parameters = drove_allocate(model->size, sizeof(float), error);
    if (model->parameters != NULL && custom->start != NULL) {
        memcpy(model->parameters, custom->start, model->size * sizeof(float));
    }
    return model->parameters != NULL;
}
