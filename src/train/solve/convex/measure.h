/* How sharply the risk bends along each weight: what a model keeps for an update. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_MEASURE_H
#define DROVE_TRAIN_SOLVE_CONVEX_MEASURE_H

#include "train/solve/convex/objective.h"

/* Leaves parts of the risk's Hessian at these scores in two vectors: the intercepts' rows, and the
 * diagonal. No means are taken off. It overwrites the objective's slopes and curvatures. */
void drove_measure_curvature(struct objective *objective, const double *scores, double *couplings,
                             double *diagonal);

#endif
