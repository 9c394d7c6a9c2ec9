/* What the factorisations share. Each user and each item has a row [factors..., bias] in the tensor
 * "factors", and "mean" is added to every score. */
#ifndef DROVE_MODELS_KINDS_FACTORS_H
#define DROVE_MODELS_KINDS_FACTORS_H

#include "base/prefetch.h"
#include "models/folded.h"
#include "models/pass.h"
#include "models/recipe.h"

/* Sets the widths and the tensors. */
bool drove_shape_factors(struct model *model, const struct schema *schema, drove_error *error);

/* Small factors, and no biases. */
bool drove_randomize_factors(struct model *model, const struct start_query *query,
                             drove_error *error);

size_t drove_safe_factor_batch(const struct profile *profile);

/* The rate at which each row of a batch takes a step of this size. */
double drove_factor_rate(const struct rate_query *query, double rate_per_row);

/* A user or an item is charged once for each of its rows. */
double drove_penalize_by_use(const struct tensor *tensor, const float *values,
                             const struct penalty *penalty, const struct profile *profile);

extern const struct folding drove_factor_folding;

static inline void prefetch_factors(const struct embedding *embedding, uint32_t entity)
{
    const float *own = embedding_row(embedding, entity);

    for (size_t k = 0; k < embedding->width; k += FLOATS_PER_LINE) {
        prefetch(own + k);
    }
    prefetch(own + embedding->width - 1);
}

#endif
