/* Principal components, by subspace iteration. */
#ifndef DROVE_TRAIN_SOLVE_SUBSPACE_SUBSPACE_H
#define DROVE_TRAIN_SOLVE_SUBSPACE_SUBSPACE_H

#include "train/solve/solver.h"

extern const struct solver drove_subspace_solver;

#endif
