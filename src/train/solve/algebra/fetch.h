/* Rows of X, in any layout, as dense doubles. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_FETCH_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_FETCH_H

#include "data/view.h"

/* Writes some columns of the row at `position`. After the features come a 1 and then zeros. `room`
 * is for as many floats as there are columns, and for the entries of a sparse row. */
void drove_fetch_row(const struct view *view, const struct kernels *kernels, size_t position,
                     struct range columns, float *room, double *values);

/* The same into values[positions x columns], but leaves what comes after the features as it is.
 * Asks for as many rows again to be brought into the cache. */
void drove_fetch_rows(const struct view *view, const struct kernels *kernels,
                      struct range positions, struct range columns, float *room, double *values);

#endif
