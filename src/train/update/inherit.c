#include "train/update/inherit.h"

#include "models/losses/loss.h"

#include <math.h>
#include <string.h>

/* ---- Options ---- */

double drove_recorded_number(const struct predictor *old, const char *option)
{
    const char *text = drove_facts_find(&old->options, option);
    const double number = text != NULL ? strtod(text, NULL) : 0;

    return isfinite(number) && number > 0 ? number : 0;
}

static enum scale_method recorded_scale(const struct predictor *old)
{
    const char *name = drove_facts_find(&old->options, "scale");

    for (size_t i = 0; name != NULL && drove_scale_words[i] != NULL; i++) {
        if (strcmp(name, drove_scale_words[i]) == 0) {
            return (enum scale_method)i;
        }
    }
    return SCALE_AUTO;
}

void drove_inherit_objective(struct objective_settings *objective, const struct predictor *old)
{
    if (objective->l1 == 0) {
        objective->l1 = drove_recorded_number(old, "l1");
    }
    objective->balance_classes |= drove_facts_find(&old->options, "class-weight") != NULL;
    objective->scale = recorded_scale(old);
}

/* ---- Scaling ---- */

bool drove_inherit_scaling(struct scaling *scaling, const struct model_update *update,
                           const struct view *view, size_t threads, const struct ranks *ranks,
                           drove_error *error)
{
    const struct scaling *old = &update->old->scaling;
    const enum scale_method recorded = recorded_scale(update->old);
    const bool has_arrays = old->scale != NULL;

    /* A table of text alone has no arrays, and needs them once it has a column of numbers. */
    if ((has_arrays || view->data->schema.source == SOURCE_TABLE) &&
        !drove_scaling_fit(scaling, recorded == SCALE_AUTO ? SCALE_STANDARD : recorded, view,
                           threads, ranks, error)) {
        return false;
    }
    if (has_arrays && scaling->scale == NULL) {
        return FAIL(error, DROVE_BAD_INPUT, "the model's scaling does not match its options");
    }

    scaling->factor = old->factor;
    scaling->target_shift = old->target_shift;
    scaling->target_scale = old->target_scale;
    for (size_t j = 0; scaling->scale != NULL && j < update->old->schema.features; j++) {
        const uint32_t feature = update->growth.features[j];

        scaling->shift[feature] = has_arrays ? old->shift[j] : 0;
        scaling->scale[feature] = has_arrays ? old->scale[j] : old->factor;
        scaling->fill[feature] = has_arrays ? old->fill[j] : 0;
    }
    return true;
}

/* ---- Weights ---- */

/* Where a tensor's rows and columns go in the grown model. NULL leaves them in place. */
struct move {
    const struct tensor *from;
    const struct tensor *to;
    const uint32_t *rows;
    const uint32_t *columns;

    /* 0, or the share of two classes' one score that the second gets, and the first loses. */
    float split;
};

static struct move plan_move(const struct model *model, const struct model_update *update,
                             size_t index)
{
    const struct model *old = &update->old->model;
    struct move move = {.from = &old->tensors[index], .to = &model->tensors[index]};

    if (move.to == feature_tensor(model)) {
        move.rows = update->growth.features;
    }
    if (move.to->width != move.from->width) {
        move.columns = update->growth.classes;
    }

    /* A softmax sees the difference of two scores; one class against the rest, each by itself. */
    if (move.columns != NULL && old->outputs == 1) {
        move.split = model->loss->exact.probabilities != NULL ? 0.5F : 1;
    }
    return move;
}

static void move_tensor(const struct inheritance *inheritance, struct move move)
{
    const struct predictor *old = inheritance->old;
    const struct weight_curvature *curvature = &old->evidence.curvature;
    const bool splits = move.split > 0;
    const size_t columns = splits ? 2 : move.from->width;

    for (size_t row = 0; row < move.from->rows; row++) {
        const size_t new_row = move.rows != NULL ? move.rows[row] : row;

        for (size_t k = 0; k < columns; k++) {
            const size_t from = move.from->offset + row * move.from->width + (splits ? 0 : k);
            const size_t to = move.to->offset + new_row * move.to->width +
                              (move.columns != NULL ? move.columns[k] : k);
            const float share = splits ? move.split * (2 * (float)k - 1) : 1;

            inheritance->is_old[to] = true;
            inheritance->parameters[to] = share * old->model.parameters[from];
            if (curvature->diagonal != NULL) {
                inheritance->curvature.diagonal[to] = curvature->diagonal[from];
                inheritance->curvature.couplings[to] = curvature->couplings[from];
            }
        }
    }
}

bool drove_inherit_weights(struct inheritance *inheritance, struct model *model,
                           const struct model_update *update, struct pool *pool)
{
    const struct predictor *old = update->old;
    const float *old_uses = old->evidence.uses;
    const size_t features = update->growth.set.schema.features;

    *inheritance = (struct inheritance){
        .old = old,
        .parameters = drove_pool_take(pool, model->size, sizeof(float)),
        .is_old = drove_pool_take_zeroed(pool, model->size, sizeof(bool)),
    };
    if (old->evidence.curvature.diagonal != NULL) {
        inheritance->curvature = take_curvature(model, pool);
    }
    if (old_uses != NULL) {
        inheritance->uses = drove_pool_take_zeroed(pool, features, sizeof(float));
    }
    if (pool->failed) {
        return false;
    }

    memcpy(inheritance->parameters, model->parameters, model->size * sizeof(float));
    for (size_t i = 0; i < model->tensor_count; i++) {
        move_tensor(inheritance, plan_move(model, update, i));
    }
    memcpy(model->parameters, inheritance->parameters, model->size * sizeof(float));

    for (size_t j = 0; old_uses != NULL && j < old->schema.features; j++) {
        inheritance->uses[update->growth.features[j]] = old_uses[j];
    }
    return true;
}
