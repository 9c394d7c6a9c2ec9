/* L-BFGS for any model that has a gradient: networks, and a caller's own. It proves nothing. */
#ifndef DROVE_TRAIN_SOLVE_GENERAL_H
#define DROVE_TRAIN_SOLVE_GENERAL_H

#include "train/solve/solver.h"

extern const struct solver drove_general_solver;

#endif
