/* Near the old weights v, the old rows' summed loss is about a parabola in each weight w:
 *
 *     g (w - v) + C/2 (w - v)^2
 *
 * C is the curvature that the model keeps (a diagonal Laplace approximation). The slope g needs no
 * keeping: v was the optimum, so g cancelled the old penalties, and g = -(a v + b sign(v)), with a
 * and b the old L2 and L1 of the summed loss. With the new L2 penalty a'/2 w^2, the sum is
 *
 *     (C + a')/2 (w - centre)^2            centre = ((C + a) v + b sign(v)) / (C + a')
 *
 * plus a constant. The solver minimises a mean, so all is divided by the number of new rows. */
#include "train/update/prior.h"

#include <math.h>

/* The solver's proof needs every weight to be held, however lightly. */
#define LEAST_PRECISION 1e-6

/* From the data's units to the weights of scaled features and targets. */
static struct penalty_factors factors_of(const struct predictor *old)
{
    const struct penalty_factors of_targets = drove_penalty_factors(old->model.loss, &old->scaling);
    const double factor = old->scaling.factor;

    return (struct penalty_factors){of_targets.l2 * factor * factor, of_targets.l1 * factor};
}

void drove_prior_take(struct prior *prior, const struct model *model,
                      struct inheritance *inheritance, const struct row_counts *counts, double l2,
                      struct pool *pool)
{
    const size_t size = (feature_tensor(model)->rows + 1) * model->outputs;

    *prior = (struct prior){
        .model = model,
        .inheritance = inheritance,
        .counts = *counts,
        .l2 = l2 * factors_of(inheritance->old).l2 * (counts->old_rows + counts->new_rows),
        .is_assumed = inheritance->curvature == NULL,
        .precisions = drove_pool_take_zeroed(pool, size, sizeof *prior->precisions),
        .centres = drove_pool_take_zeroed(pool, size, sizeof *prior->centres),
    };
    if (prior->is_assumed) {
        inheritance->curvature = drove_pool_take_zeroed(pool, model->size, sizeof(float));
    }
}

/* The old rows are taken to be like the new ones. A feature that those lack was still seen once. */
static void assume_curvature(const struct prior *prior, const float *measured)
{
    const struct inheritance *inheritance = prior->inheritance;
    const struct tensor *weights = feature_tensor(prior->model);
    double least = INFINITY;

    for (size_t i = weights->offset; i < weights->offset + weights->rows * weights->width; i++) {
        least = measured[i] > 0 ? fmin(least, measured[i] * prior->counts.new_rows) : least;
    }
    for (size_t i = 0; i < prior->model->size; i++) {
        const double assumed = fmax(measured[i] * prior->counts.old_rows, isinf(least) ? 0 : least);

        inheritance->curvature[i] = inheritance->is_old[i] ? (float)assumed : 0;
    }
}

static void hold_weights(const struct prior *prior, const struct tensor *weights)
{
    const struct inheritance *inheritance = prior->inheritance;
    const struct predictor *old = inheritance->old;
    const struct penalty_factors factors = factors_of(old);
    const double l2 = drove_recorded_number(old, "l2") * prior->counts.old_rows * factors.l2;
    const double l1 = drove_recorded_number(old, "l1") * prior->counts.old_rows * factors.l1;

    for (size_t i = 0; i < weights->rows * weights->width; i++) {
        const double weight = inheritance->parameters[weights->offset + i];
        const double curvature = inheritance->curvature[weights->offset + i] + LEAST_PRECISION;
        const double pull = (curvature + l2) * weight + (weight != 0 ? copysign(l1, weight) : 0);

        prior->precisions[i] = (curvature + prior->l2) / prior->counts.new_rows;
        prior->centres[i] = pull / (curvature + prior->l2);
    }
}

/* All that is known of a new class is that no old row had it. So its intercept is held as firmly as
 * the others, and lower by the log of the share of rows that are new; its weights do the rest. */
static void hold_intercepts(const struct prior *prior, const struct tensor *bias, size_t first)
{
    const float *intercepts = prior->inheritance->parameters + bias->offset;
    const float *curvatures = prior->inheritance->curvature + bias->offset;
    const bool *is_old = prior->inheritance->is_old + bias->offset;
    const double rarity = log1p(prior->counts.old_rows / prior->counts.new_rows);
    double lowest = INFINITY;
    double firmest = 0;

    for (size_t k = 0; k < bias->width; k++) {
        if (is_old[k]) {
            lowest = fmin(lowest, intercepts[k]);
            firmest = fmax(firmest, curvatures[k]);
        }
    }
    for (size_t k = 0; k < bias->width; k++) {
        const double curvature = is_old[k] ? curvatures[k] : firmest;

        prior->precisions[first + k] = (curvature + LEAST_PRECISION) / prior->counts.new_rows;
        prior->centres[first + k] = is_old[k] ? intercepts[k] : lowest - rarity;
    }
}

void drove_prior_settle(const struct prior *prior, const float *measured)
{
    const struct tensor *weights = feature_tensor(prior->model);

    if (prior->is_assumed) {
        assume_curvature(prior, measured);
    }
    hold_weights(prior, weights);
    hold_intercepts(prior, drove_model_tensor(prior->model, "bias"),
                    weights->rows * weights->width);
}
