/* The solver for linear models, which proves how close it has come. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_CONVEX_H
#define DROVE_TRAIN_SOLVE_CONVEX_CONVEX_H

#include "train/solve/solver.h"

extern const struct solver drove_convex_solver;

#endif
