/* Cholesky's factorisation A = U'U of symmetric matrices that are positive definite, or nearly. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_CHOLESKY_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_CHOLESKY_H

#include "train/solve/algebra/crew.h"

/* Only the upper triangles count, but all of each square must be readable numbers. */
struct squares {
    size_t count;
    size_t order;    /* a multiple of DOUBLES_PER_LINE */
    double *numbers; /* [count x order x order] */
};

static inline double *square_at(const struct squares *squares, size_t index)
{
    return squares->numbers + index * squares->order * squares->order;
}

/* Replaces each A by its U. Ends with a barrier. */
void drove_cholesky_factor(const struct crew *crew, const struct squares *squares);

/* Replaces b by the x for which U'U x = b, on one thread. */
void drove_cholesky_solve(enum isa isa, size_t order, const double *factor, double *b);

#endif
