/* How sharply the risk bends along each weight: what a model keeps for an update. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_MEASURE_H
#define DROVE_TRAIN_SOLVE_CONVEX_MEASURE_H

#include "train/solve/convex/objective.h"

/* Leaves the diagonal of the risk's Hessian at these scores in the vector `diagonal`. It overwrites
 * the objective's slopes and curvatures, and the vector `room`. */
void drove_measure_curvature(struct objective *objective, const double *scores, double *room,
                             double *diagonal);

#endif
