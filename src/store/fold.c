/* A model computes  target_shift + target_scale * (b + sum_j w_j (x_j - shift_j) scale_j).
 * Multiplied out, that is a weight of  target_scale * w_j * scale_j  on each raw x_j, and an
 * intercept that takes all the rest. */
#include "store/export.h"

#include "base/memory.h"

#include <math.h>

static const float *values_of(const struct model *model, const char *name)
{
    const struct tensor *tensor = drove_model_tensor(model, name);

    return tensor != NULL ? model->parameters + tensor->offset : NULL;
}

/* PCA has no bias, and subtracts a mean from the scaled row instead. */
static void fold_projection(struct folded *folded, const struct predictor *predictor,
                            const float *weights)
{
    const struct scaling *scaling = &predictor->scaling;
    const float *bias = values_of(&predictor->model, "bias");
    const float *mean = values_of(&predictor->model, "mean");
    const double unit = bias != NULL ? scaling->target_scale : 1;

    for (size_t k = 0; k < folded->outputs && bias != NULL; k++) {
        folded->intercepts[k] = scaling->target_shift + unit * bias[k];
    }
    for (size_t j = 0; j < folded->features; j++) {
        const double scale = scaling->scale != NULL ? scaling->scale[j] : scaling->factor;
        const double shift = scaling->shift != NULL ? scaling->shift[j] : 0;
        const double centre = shift * scale + (mean != NULL ? mean[j] : 0);

        for (size_t k = 0; k < folded->outputs; k++) {
            const double weight = unit * weights[j * folded->outputs + k];

            folded->weights[j * folded->outputs + k] = weight * scale;
            folded->intercepts[k] -= weight * centre;
        }
    }
}

/* A product of two factors must grow by the ratings' scale, so each takes its square root. */
static void fold_factors(struct folded *folded, const struct predictor *predictor,
                         const float *factors)
{
    const struct scaling *scaling = &predictor->scaling;
    const size_t bias_at = folded->outputs - 1;
    const double unit = scaling->target_scale;

    for (size_t i = 0; i < folded->features * folded->outputs; i++) {
        folded->weights[i] = factors[i] * (i % folded->outputs == bias_at ? unit : sqrt(unit));
    }
    folded->intercepts[bias_at] =
        scaling->target_shift + unit * *values_of(&predictor->model, "mean");
}

bool drove_fold_weights(struct folded *folded, const struct predictor *predictor,
                        drove_error *error)
{
    const struct model *model = &predictor->model;
    const struct model_kind *kind = model->settings.kind;

    *folded = (struct folded){0};
    if (!kind->is_linear && !kind->on_ratings && values_of(model, "components") == NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "a model of kind %s has no one weight for a feature: read its tensors from "
                    "the model file, which is safetensors",
                    kind->name);
    }

    const struct tensor *tensor = &model->tensors[model->tensor_count - 1];

    folded->features = tensor->rows;
    folded->outputs = tensor->width;
    folded->weights = drove_allocate(tensor->rows * tensor->width, sizeof(double), error);
    folded->intercepts = drove_allocate(tensor->width, sizeof(double), error);
    if (folded->weights == NULL || folded->intercepts == NULL) {
        drove_folded_weights_free(folded);
        return false;
    }

    if (kind->on_ratings) {
        fold_factors(folded, predictor, model->parameters + tensor->offset);
    } else {
        fold_projection(folded, predictor, model->parameters + tensor->offset);
    }
    return true;
}

void drove_folded_weights_free(struct folded *folded)
{
    free(folded->weights);
    free(folded->intercepts);
    *folded = (struct folded){0};
}
