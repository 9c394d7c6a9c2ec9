/* A kink, rounded or not, on few rows, solved in one pass through its dual. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_DUAL_H
#define DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_DUAL_H

#include "train/solve/convex/state.h"

/* 0 if it would not be used. */
double drove_dual_bytes(const struct convex_problem *problem);

/* By one thread. Does nothing unless the problem suits. */
void drove_dual_take(struct convex *convex, struct pool *pool);

/* Returns false if this pass is not one for an attempt, or if it found nothing better. */
bool drove_dual_pass(struct convex *convex);

#endif
