/* The proof: a number that the objective cannot go below, however the weights are chosen. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_GAP_H
#define DROVE_TRAIN_SOLVE_CONVEX_GAP_H

#include "train/solve/convex/objective.h"

/* Without a penalty there is none. */
static inline bool has_proof(const struct convex_penalty *penalty)
{
    return penalty->l2 > 0 || penalty->l1 > 0 || penalty->precisions != NULL;
}

/* The bound that follows if the risk is nowhere below height + tilt'w. */
double drove_bound_of_plane(struct objective *objective, double height, const double *tilt);

/* The bound from the tangents at some scores. It overwrites the objective's slopes and curvatures,
 * and the vector `room`. */
double drove_lower_bound(struct objective *objective, const double *scores, double *room);

/* The most that an objective can lie above the optimum, as a share of it. NaN where the bound says
 * nothing. */
double drove_relative_gap(double objective, double bound);

#endif
