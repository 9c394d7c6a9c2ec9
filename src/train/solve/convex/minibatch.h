/* The short start of a run on tall data: a problem of the same kind on one large minibatch. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_MINIBATCH_H
#define DROVE_TRAIN_SOLVE_CONVEX_MINIBATCH_H

#include "train/solve/convex/objective.h"

bool drove_minibatch_pays(const struct convex_problem *whole);

/* Its rows and their profile are the pool's. Returns false if the pool has failed. */
bool drove_minibatch_problem(const struct convex_problem *whole, struct convex_problem *problem,
                             struct pool *pool);

#endif
