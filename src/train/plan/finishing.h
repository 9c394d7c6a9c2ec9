/* Whether a run ends with full-batch passes, and what they are given. */
#ifndef DROVE_TRAIN_PLAN_FINISHING_H
#define DROVE_TRAIN_PLAN_FINISHING_H

#include "train/plan/problem.h"
#include "train/solve/solver.h"

/* Refuses what no solver can do, and sets the problem's solver, if the run is to have one. Only the
 * model has to be there. */
bool drove_choose_solver(struct problem *problem, const struct job *job, drove_error *error);

/* Once the rows are studied: makes sure of the memory, and settles the tolerance and the budget. A
 * run that nobody asked to finish does without, if it must. */
bool drove_settle_finish(struct problem *problem, const struct job *job, drove_error *error);

struct solve_task drove_solve_task(const struct problem *problem);

/* How many cores the passes can keep busy. */
size_t drove_threads_to_finish(const struct problem *problem);

#endif
