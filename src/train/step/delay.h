/* Automatic rates under delay. Among W racing workers a gradient is D = W - 1 steps old when it is
 * applied, and a direction of curvature h is then stable only below a rate of about 1 / (D h).
 *
 * The intercept and the frequent features hold the large h. So the run's rate r stays as it is, and
 * each weight takes only a share of its step:
 *
 *     1 / (1 + D r H_j)
 *
 * where the diagonal matrix H bounds the Hessian. A rate that the user gives is taken as it is. */
#ifndef DROVE_TRAIN_STEP_DELAY_H
#define DROVE_TRAIN_STEP_DELAY_H

#include "models/fused.h"
#include "models/recipe.h"
#include "train/plan/plan.h"

/* r H, or {0} where neither damping nor merges are to use it. A failure is left in the pool. */
struct curvature_bound drove_find_step_bound(const struct plan *plan, struct pool *pool);

/* Its value for one weight, by its place in the flat vector. */
double drove_bound_at(const struct plan *plan, struct curvature_bound bound, size_t parameter);

/* In the pool, or NULL for a bound of {0} or a harmless delay. Hot weights are not damped: a
 * worker's own are fresh. */
const struct damping *drove_find_damping(const struct plan *plan, struct curvature_bound bound,
                                         struct pool *pool);

#endif
