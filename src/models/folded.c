#include "models/folded.h"

#include "base/memory.h"

/* The model sees (x_j - shift_j) scale_j. Multiplied out, that is a weight of  unit w_j scale_j  on
 * each raw x_j, and an intercept that takes all the rest. */
void drove_fold_projection(const struct predictor *predictor, const float *mean, double unit,
                           struct folded *folded)
{
    const struct scaling *scaling = &predictor->scaling;
    const float *weights = predictor->model.parameters + feature_tensor(&predictor->model)->offset;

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

static void fold_offsets(const struct schema *schema, struct folded *folded)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        for (size_t k = 0; column->offset != 0 && k < folded->outputs; k++) {
            folded->intercepts[k] -=
                column->offset * folded->weights[column->first_feature * folded->outputs + k];
        }
    }
    folded->intercepts[0] += schema->target_offset;
}

bool drove_fold_weights(struct folded *folded, const struct predictor *predictor,
                        drove_error *error)
{
    const struct model *model = &predictor->model;
    const struct model_kind *kind = model->settings.kind;

    *folded = (struct folded){0};
    if (kind->folding == NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "a model of kind %s has no one weight for a feature: read its tensors from "
                    "the model file, which is safetensors",
                    kind->name);
    }

    const struct tensor *tensor = feature_tensor(model);

    folded->features = tensor->rows;
    folded->outputs = tensor->width;
    folded->weights = drove_allocate(tensor->rows * tensor->width, sizeof(double), error);
    folded->intercepts = drove_allocate(tensor->width, sizeof(double), error);
    if (folded->weights == NULL || folded->intercepts == NULL) {
        drove_folded_weights_free(folded);
        return false;
    }

    kind->folding->fold(predictor, folded);
    fold_offsets(&predictor->schema, folded);
    return true;
}

void drove_folded_weights_free(struct folded *folded)
{
    free(folded->weights);
    free(folded->intercepts);
    *folded = (struct folded){0};
}
