/* A second opinion on a small linear model's optimum, which shares no code with the solver: damped
 * Newton steps on the whole Hessian, with kinks rounded off by less and less. */
#ifndef DROVE_TESTS_TRAIN_SOLVE_PEER_H
#define DROVE_TESTS_TRAIN_SOLVE_PEER_H

#include "support/generated.h"

#define MOST_PEER_WEIGHTS 48
#define PEER_QUANTILE_SHARE 0.8

enum peer_loss {
    PEER_CROSS_ENTROPY,
    PEER_HINGE,
    PEER_SQUARED,
    PEER_SQUARED_HINGE,
    PEER_HUBER,
    PEER_QUANTILE,
    PEER_POISSON,
};

struct peer_problem {
    const struct dataset *data; /* dense, and used as it is */
    enum peer_loss loss;
    bool balances_classes;
    double l2;
    double l1;
};

size_t peer_outputs(const struct peer_problem *problem);

/* Weights are [(features + 1) x outputs], with the intercepts last. */
double peer_objective(const struct peer_problem *problem, const double *weights);
void peer_solve(const struct peer_problem *problem, double *weights);

#endif
