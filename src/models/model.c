#include "models/model.h"

#include "data/row_sums.h"
#include "machine/tasks.h"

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

struct randomizing {
    float *values;
    size_t count;
    size_t parts;
    uint64_t key;
    double bound;
};

static bool randomize_part(void *context, size_t part, drove_error *error)
{
    const struct randomizing *all = context;
    const struct range own = share_of(all->count, part, all->parts);

    (void)error;
    for (size_t i = own.first; i < own.first + own.count; i++) {
        all->values[i] = (float)(all->bound * (2 * random_uniform(all->key, i) - 1));
    }
    return true;
}

bool drove_model_randomize(struct model *model, const struct tensor *tensor, double bound,
                           const struct start_query *query, drove_error *error)
{
    const size_t count = tensor->rows * tensor->width;
    struct randomizing all = {
        .values = model->parameters + tensor->offset,
        .count = count,
        .parts = drove_workers_for((double)count, query->threads),
        .key = random_key(query->seed, FOR_WEIGHTS, tensor->layer),
        .bound = bound,
    };

    return drove_run_tasks(all.parts, all.parts, randomize_part, &all, error);
}
