#include "models/score.h"

#include "models/gradient.h"

/* Few enough that a dense batch stays in cache, and a multiple of the kernels' tile heights. */
#define ROWS_AT_ONCE 96

struct workspace {
    struct pool pool;
    struct activations activations;
    struct pass pass;
    size_t capacity;
};

/* Very wide models take fewer rows at once, to keep the workspace to some megabytes. */
static size_t rows_at_once(const struct model *model, const struct view *view)
{
    const size_t fitting = ((size_t)8 << 20) / larger(drove_activation_bytes(model, view), 1);

    return clamp(fitting, 1, ROWS_AT_ONCE);
}

size_t drove_scoring_bytes(const struct model *model, const struct view *view)
{
    return rows_at_once(model, view) * drove_activation_bytes(model, view);
}

static bool open_workspace(struct workspace *space, const struct model *model,
                           const struct view *view, const struct kernels *kernels, size_t rows,
                           size_t longest_row, drove_error *error)
{
    space->capacity = clamp(rows, 1, rows_at_once(model, view));
    space->pool = (struct pool){.error = error};
    drove_activations_take(&space->activations, model, view, space->capacity, &space->pool);
    space->pass = drove_pass_take(model, view, kernels, space->capacity,
                                  space->capacity * longest_row, &space->pool);
    space->pass.activations = &space->activations;
    return !space->pool.failed;
}

bool drove_score(const struct model *model, const struct view *view, const struct kernels *kernels,
                 struct range positions, float *scores, float *losses, drove_error *error)
{
    uint32_t rows[ROWS_AT_ONCE];
    struct workspace space;
    size_t longest = 0;

    if (model->settings.kind->score_sparse != NULL && view->data->rows.layout == LAYOUT_SPARSE) {
        return model->settings.kind->score_sparse(model, view, positions, scores, losses, error) &&
               drove_view_intact(view, error);
    }
    for (size_t i = 0; i < positions.count; i++) {
        longest = larger(longest, view_entries(view, view_row(view, positions.first + i)));
    }

    const bool ready =
        open_workspace(&space, model, view, kernels, positions.count, longest, error);
    struct pass *pass = &space.pass;

    for (size_t done = 0; ready && done < positions.count; done += pass->count) {
        pass->rows = rows;
        pass->count = smaller(space.capacity, positions.count - done);
        pass->scores = scores + done * model->outputs;
        pass->losses = losses != NULL ? losses + done : NULL;
        for (size_t i = 0; i < pass->count; i++) {
            rows[i] = view_row(view, positions.first + done + i);
        }
        model->settings.kind->forward(pass);
    }

    drove_pool_free(&space.pool);
    return ready && drove_view_intact(view, error);
}

static void add_embedding_gradient(const struct pass *pass, float *gradient)
{
    const struct tensor *tensor = feature_tensor(pass->model);

    for (size_t term = 0; term < pass->count * pass->model->terms_per_row; term++) {
        const struct sparse_row *row = &pass->activations->entries[term];
        const float *deltas = pass->activations->deltas[0] + term * tensor->width;

        for (size_t i = 0; i < row->count; i++) {
            pass->kernels->add_scaled(tensor->width, row->values[i], deltas,
                                      gradient + tensor->offset + row->columns[i] * tensor->width);
        }
    }
}

static void add_pass(const struct pass *pass, float *gradient, double *loss)
{
    pass->model->settings.kind->forward(pass);
    pass->model->settings.kind->backward(pass);

    drove_add_dense_gradient(pass, gradient);
    if (has_embedding(pass->model, pass->view)) {
        add_embedding_gradient(pass, gradient);
    }
    for (size_t i = 0; i < pass->count; i++) {
        *loss += pass->losses[i];
    }
}

bool drove_sum_gradient(const struct model *model, const struct view *view,
                        const struct kernels *kernels, const uint32_t *rows, size_t count,
                        float *gradient, double *loss, drove_error *error)
{
    const struct model_kind *kind = model->settings.kind;
    struct workspace space;
    size_t longest = 0;

    if (kind->sum_gradient != NULL) {
        *loss += kind->sum_gradient(model, model->parameters, rows, count, gradient);
        return true;
    }

    for (size_t i = 0; i < count; i++) {
        longest = larger(longest, view_entries(view, rows[i]));
    }

    const bool ready = open_workspace(&space, model, view, kernels, count, longest, error);

    for (size_t done = 0; ready && done < count; done += space.pass.count) {
        space.pass.rows = rows + done;
        space.pass.count = smaller(space.capacity, count - done);
        add_pass(&space.pass, gradient, loss);
    }

    drove_pool_free(&space.pool);
    return ready && drove_view_intact(view, error);
}

size_t drove_best_class(const float *scores, size_t outputs)
{
    size_t best = 0;

    if (outputs == 1) {
        return scores[0] > 0;
    }
    for (size_t k = 1; k < outputs; k++) {
        best = scores[k] > scores[best] ? k : best;
    }
    return best;
}
