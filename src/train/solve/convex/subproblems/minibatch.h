/* The short start of a run on tall data: a problem of the same kind on one large minibatch. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_MINIBATCH_H
#define DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_MINIBATCH_H

#include "train/solve/convex/state.h"

bool drove_minibatch_pays(const struct convex_problem *whole);

/* Its rows and their profile are the pool's. Returns false if the pool has failed. */
bool drove_minibatch_problem(const struct convex_problem *whole, struct convex_problem *problem,
                             struct pool *pool);

/* Leaves its weights in `direction`. Returns whether it needed all of its passes. */
bool drove_minibatch_solve(const struct convex *convex);

#endif
