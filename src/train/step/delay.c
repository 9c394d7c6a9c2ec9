#include "train/step/delay.h"

#include <math.h>

/* An automatic rate is half of the largest stable one, which leaves room for this much. */
#define HARMLESS_DELAY 1
#define HARMLESS_DRAG 0.25 /* D r H_j */

static bool is_delayed(const struct plan *plan)
{
    return plan->workers - 1 > HARMLESS_DELAY;
}

struct curvature_bound drove_find_step_bound(const struct plan *plan, struct pool *pool)
{
    const struct step_settings *steps = &plan->settings.steps;
    const struct model_kind *kind = plan->model->settings.kind;
    const struct rate_query query = {
        .model = plan->model, .view = plan->rows, .profile = &plan->problem->profile};
    const double batches =
        steps->base_batch > 0 ? (double)steps->batch / (double)steps->base_batch : 1;
    const bool has_merges = plan->workers > 1 && plan->division.replica_size > 0;
    struct curvature_bound bound = {0};

    if (pool->failed || kind->bound_curvature == NULL || !plan->problem->rate_is_chosen ||
        (!is_delayed(plan) && !has_merges) || steps->optimizer->revises) {
        return bound;
    }
    pool->failed = !kind->bound_curvature(&query, &bound, pool->error);
    bound.of_intercept *= steps->rate * batches;
    bound.of_features *= steps->rate * batches;
    return bound;
}

double drove_bound_at(const struct plan *plan, struct curvature_bound bound, size_t parameter)
{
    const struct tensor *weights = feature_tensor(plan->model);

    if (parameter < weights->offset) {
        return bound.of_intercept;
    }
    return bound.of_features * sqrt(share_of_rows(&plan->problem->profile,
                                                  (parameter - weights->offset) / weights->width));
}

static double drag_at(const struct plan *plan, struct curvature_bound bound, size_t parameter)
{
    return parameter < plan->division.replica_size
               ? 0
               : (double)(plan->workers - 1) * drove_bound_at(plan, bound, parameter);
}

/* Features come in order of frequency, or nearly so, and most are too rare to need damping. */
static size_t count_damped_rows(const struct plan *plan, struct curvature_bound bound)
{
    const struct tensor *weights = feature_tensor(plan->model);
    const struct profile *profile = &plan->problem->profile;
    const double drag = (double)(plan->workers - 1) * bound.of_features;
    const double least_frequency = pow(HARMLESS_DRAG / drag, 2) * (double)profile->rows;
    size_t rows = is_sparse(plan) ? weights->rows : 0;

    while (rows > 0 && profile->frequencies[rows - 1] < least_frequency) {
        rows--;
    }
    return rows;
}

const struct damping *drove_find_damping(const struct plan *plan, struct curvature_bound bound,
                                         struct pool *pool)
{
    if (bound.of_intercept == 0 || !is_delayed(plan)) {
        return NULL;
    }

    const struct tensor *weights = feature_tensor(plan->model);
    const size_t rows = count_damped_rows(plan, bound);
    struct damping *damping = drove_pool_take(pool, 1, sizeof *damping);
    float *shares = drove_pool_take(pool, rows + 1, sizeof *shares);

    if (pool->failed) {
        return NULL;
    }
    for (size_t j = 0; j < rows; j++) {
        shares[j] = (float)(1 / (1 + drag_at(plan, bound, weights->offset + j * weights->width)));
    }
    shares[rows] = 1;
    *damping = (struct damping){
        .of_intercept = (float)(1 / (1 + drag_at(plan, bound, 0))),
        .of_dense_weights = (float)(1 / (1 + drag_at(plan, bound, weights->offset))),
        .of_rows = shares,
        .rows = rows,
    };
    return damping;
}
