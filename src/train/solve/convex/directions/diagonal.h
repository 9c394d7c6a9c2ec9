/* The Hessian's diagonal after centring, as a preconditioner. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_DIAGONAL_H
#define DROVE_TRAIN_SOLVE_CONVEX_DIAGONAL_H

#include "train/solve/convex/objective.h"

struct diagonal {
    struct objective *objective;
    double *means;    /* a vector; its last row holds each output's total curvature */
    double *inverses; /* a vector */

    /* NULL, or one for each weight: those with a 0 are held where they are. */
    const int8_t *movable;
};

/* From the objective's curvatures. Ends with a barrier. */
void drove_diagonal_refresh(const struct diagonal *diagonal);

/* The two functions of a `struct preconditioner`, whose context is the diagonal. */
void drove_diagonal_divide(void *context, double *vector);
double drove_diagonal_measure(void *context, const double *vector);

/* Takes from the intercept what the means would add to the scores: intercept -= sums[outputs]. */
void drove_uncentre(const struct objective *objective, const double *sums, double *vector);

#endif
