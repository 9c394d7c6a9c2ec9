/* With a row [factors..., bias] for each entity, a predicted score is
 *     shift + scale (p.q + q_bias + p_bias + mean)
 * which is the dot product of [q, q_bias, 1] and [scale p, scale, shift + scale (p_bias + mean)].
 */
#include "recommend/catalogue.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

#include <math.h>

static const float *row_of(const struct model *model, uint32_t entity)
{
    const struct tensor *factors = drove_model_tensor(model, "factors");

    return model->parameters + factors->offset + entity * factors->width;
}

static void write_direction(const float *factors, size_t rank, float *vector, size_t stride)
{
    double squares = 0;

    for (size_t k = 0; k < rank; k++) {
        squares += (double)factors[k] * factors[k];
    }
    for (size_t k = 0; k < rank; k++) {
        vector[k * stride] = squares > 0 ? (float)(factors[k] / sqrt(squares)) : 0;
    }
}

static void write_item(const struct catalogue *catalogue, size_t item)
{
    const struct model *model = &catalogue->predictor->model;
    const size_t rank = model->settings.rank;
    const float *row = row_of(model, catalogue->entities[item]);
    float *panel = catalogue->panels + item / PANEL_ITEMS * PANEL_ITEMS * catalogue->depth;
    float *column = panel + item % PANEL_ITEMS;

    if (catalogue->likeness == LIKE_ITEM) {
        write_direction(row, rank, column, PANEL_ITEMS);
        return;
    }
    for (size_t k = 0; k <= rank; k++) {
        column[k * PANEL_ITEMS] = row[k];
    }
    column[(rank + 1) * PANEL_ITEMS] = 1;
}

void drove_subject_vector(const struct catalogue *catalogue, uint32_t entity, float *vector)
{
    const struct model *model = &catalogue->predictor->model;
    const struct scaling *scaling = &catalogue->predictor->scaling;
    const size_t rank = model->settings.rank;
    const float *row = row_of(model, entity);
    const float mean = model->parameters[drove_model_tensor(model, "mean")->offset];

    if (catalogue->likeness == LIKE_ITEM) {
        write_direction(row, rank, vector, 1);
        return;
    }
    for (size_t k = 0; k < rank; k++) {
        vector[k] = scaling->target_scale * row[k];
    }
    vector[rank] = scaling->target_scale;
    vector[rank + 1] = scaling->target_shift + scaling->target_scale * (row[rank] + mean);
}

/* A schema lists the most frequent entities first. */
static bool number_items(struct catalogue *catalogue, drove_error *error)
{
    const struct names *entities = &catalogue->predictor->schema.entities;

    catalogue->entities = drove_allocate(entities->count, sizeof *catalogue->entities, error);
    catalogue->items = drove_allocate(entities->count, sizeof *catalogue->items, error);
    if (catalogue->entities == NULL || catalogue->items == NULL) {
        return false;
    }
    for (uint32_t entity = 0; entity < entities->count; entity++) {
        catalogue->items[entity] = UNSEEN_ENTITY;
        if (name_at(entities, entity)[0] == ITEM_PREFIX) {
            catalogue->items[entity] = (uint32_t)catalogue->count;
            catalogue->entities[catalogue->count++] = entity;
        }
    }
    return true;
}

bool drove_require_items(const struct predictor *predictor, drove_error *error)
{
    return predictor->schema.source == SOURCE_RATINGS ||
           FAIL(error, DROVE_BAD_OPTION,
                "only a factorisation recommends, and this model was trained on %s: train with "
                "--implicit or --model mf",
                drove_source_name(predictor->schema.source));
}

bool drove_catalogue_make(struct catalogue *catalogue, const struct predictor *predictor,
                          enum likeness likeness, drove_error *error)
{
    const size_t depth = predictor->model.settings.rank + (likeness == LIKED_BY_USER ? 2 : 0);

    *catalogue = (struct catalogue){.predictor = predictor, .likeness = likeness, .depth = depth};
    if (!drove_require_items(predictor, error) || !number_items(catalogue, error)) {
        return false;
    }

    const size_t floats = round_up(catalogue->count, PANEL_ITEMS) * depth;

    if (!drove_memory_require((double)floats * sizeof(float), "the items", error)) {
        return false;
    }
    catalogue->panels = drove_allocate_aligned(floats, sizeof *catalogue->panels, error);
    for (size_t item = 0; catalogue->panels != NULL && item < catalogue->count; item++) {
        write_item(catalogue, item);
    }
    return catalogue->panels != NULL;
}

void drove_catalogue_free(struct catalogue *catalogue)
{
    free(catalogue->entities);
    free(catalogue->items);
    free(catalogue->panels);
    *catalogue = (struct catalogue){0};
}
