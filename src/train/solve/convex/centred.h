/* The matrix's two products, for features that the penalty's means are taken off. Without means
 * they are the matrix's own. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_CENTRED_H
#define DROVE_TRAIN_SOLVE_CONVEX_CENTRED_H

#include "train/solve/convex/objective.h"

void drove_centred_multiply(struct objective *objective, const double *weights, double *scores);
void drove_centred_sum_columns(struct objective *objective, const struct column_sums *job);

/* Makes a model's intercepts into those of the centred features with a sign of 1, and back with -1.
 */
void drove_centre_intercepts(struct objective *objective, double sign, double *weights);

#endif
