/* Directions for L1 on wide sparse rows, from solving the problem on a few of its features. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_WORKING_SET_H
#define DROVE_TRAIN_SOLVE_CONVEX_SUBPROBLEMS_WORKING_SET_H

#include "train/solve/convex/state.h"

/* 0 if it would not be used. */
double drove_working_set_bytes(const struct convex_problem *problem);

/* By one thread. Does nothing unless the problem suits. */
void drove_working_set_take(struct convex *convex, struct pool *pool);

/* Makes it the method, if it was taken on every rank. */
void drove_working_set_join(struct convex *convex);

#endif
