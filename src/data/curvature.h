/* The curvature of a least-squares loss on some rows, which limits the learning rate.
 * With x a row followed by a 1 for the intercept, and c its weight, the Hessian is E[c x x']. */
#ifndef DROVE_DATA_CURVATURE_H
#define DROVE_DATA_CURVATURE_H

#include "data/profile.h"
#include "data/row_reader.h"

/* product = Hessian * direction, both [features + 1], on `sampled` of the rows, which may be all.
 */
void drove_apply_hessian(const struct row_reader *reader, size_t sampled, const double *direction,
                         double *product);

/* The next three are estimated on a sample. `diagonal` is NULL, or holds a number for each feature,
 * and then the intercept, by whose square root it is divided first. A view with no rows gives 0. */

/* The curvature for a step on one row: E[s^2] / E[s] for s = c |x|^2, so that long rows count for
 * more. */
bool drove_row_curvature(const struct view *view, const float *diagonal, double *curvature,
                         drove_error *error);

/* The curvature for a step on all rows: the Hessian's largest eigenvalue. */
bool drove_batch_curvature(const struct view *view, const float *diagonal, double *curvature,
                           drove_error *error);

/* For sparse rows, without the intercept: a number m such that m sqrt(p_j) is about the most that
 * row j of the Hessian adds up to, where the share p_j of the rows hold feature j. */
bool drove_shared_curvature(const struct view *view, const struct profile *profile,
                            double *curvature, drove_error *error);

/* The largest s of all the rows. */
bool drove_steepest_row(const struct view *view, const float *diagonal, double *curvature,
                        drove_error *error);

/* The Hessian's diagonal on all rows of all ranks, into diagonal[features + 1]. */
bool drove_curvature_diagonal(const struct view *view, const struct ranks *ranks, float *diagonal,
                              drove_error *error);

#endif
