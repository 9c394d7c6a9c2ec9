#include "models/model.h"

#include <stdlib.h>
#include <string.h>

void drove_model_free(struct model *model)
{
    free(model->parameters);
    model->parameters = NULL;
}

void drove_model_add_tensor(struct model *model, struct tensor tensor)
{
    tensor.offset = round_up(model->size, FLOATS_PER_LINE);
    model->tensors[model->tensor_count++] = tensor;
    model->size = tensor.offset + tensor.rows * tensor.width;
}

const struct tensor *drove_model_tensor(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->tensor_count; i++) {
        if (strcmp(model->tensors[i].name, name) == 0) {
            return &model->tensors[i];
        }
    }
    return NULL;
}

void drove_model_randomize(struct model *model, const struct tensor *tensor, uint64_t seed,
                           double bound)
{
    const uint64_t key = random_key(seed, FOR_WEIGHTS, tensor->layer);
    float *values = model->parameters + tensor->offset;

    for (size_t i = 0; i < tensor->rows * tensor->width; i++) {
        values[i] = (float)(bound * (2 * random_uniform(key, i) - 1));
    }
}
