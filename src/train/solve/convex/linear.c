#include "train/solve/convex/linear.h"

#include "models/losses/loss.h"

struct convex_problem drove_linear_problem(const struct solve_task *task)
{
    return (struct convex_problem){
        .view = task->view,
        .profile = task->profile,
        .loss = &task->model->loss->exact,
        .quantile = task->model->settings.quantile,
        .outputs = task->model->outputs,
        .penalty = {.l2 = task->first_penalty.l2,
                    .l1 = task->first_penalty.l1,
                    .precisions = task->precisions,
                    .centres = task->centres,
                    .means = task->means},
        .tolerance = task->tolerance,
    };
}

struct offsets {
    size_t weights;
    size_t bias;
    size_t intercept; /* in a vector */
};

static struct offsets offsets_of(const struct objective *objective, const struct model *model)
{
    return (struct offsets){drove_model_tensor(model, "weights")->offset,
                            drove_model_tensor(model, "bias")->offset, objective->intercept};
}

static size_t parameter_at(struct offsets offsets, size_t index)
{
    return index < offsets.intercept ? offsets.weights + index
                                     : offsets.bias + index - offsets.intercept;
}

void drove_read_linear_weights(const struct objective *objective, const struct model *model,
                               const float *parameters, double *vector)
{
    const struct offsets offsets = offsets_of(objective, model);
    const struct range own = own_weights(objective);

    for (size_t j = own.first; j < range_end(own); j++) {
        vector[j] = parameters[parameter_at(offsets, j)];
    }
}

void drove_write_linear_weights(const struct objective *objective, const struct model *model,
                                const double *vector, float *parameters)
{
    const struct offsets offsets = offsets_of(objective, model);
    const struct range own = own_weights(objective);

    for (size_t j = own.first; j < range_end(own); j++) {
        parameters[parameter_at(offsets, j)] = (float)vector[j];
    }
}
