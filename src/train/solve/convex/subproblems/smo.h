/* Sequential minimal optimisation, on one thread, of
 *
 *     u'(K + R) u / (2 l2) + linear'u          with lower <= u <= upper, and the sum of u zero */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_SMO_H
#define DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_SMO_H

#include <stddef.h>

struct box_problem {
    size_t order;
    const double *products; /* K, [order x order] */
    const double *ridge;    /* the diagonal matrix R */
    double l2;
    const double *lower; /* none above zero, and no upper one below */
    const double *upper;
    double tolerance; /* the spread of the gradients that may remain, as a share of the minimum */
    size_t most_steps;

    double *gradients; /* `linear` at first */
    double *diagonal;  /* room */
    double *solution;
};

/* Returns the gradient that all of u share which are not at a bound. */
double drove_smo_solve(const struct box_problem *problem);

#endif
