/* The gap of a linear model that something else has trained. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_AUDIT_H
#define DROVE_TRAIN_SOLVE_CONVEX_AUDIT_H

#include "train/solve/solver.h"

struct audit;

/* By one thread. NULL where there is no proof to be had, or not the memory for one. */
struct audit *drove_audit_take(const struct solve_task *task, const struct crew *crew,
                               struct pool *pool);

/* By all members. `claimed` is the objective that will be reported, which the gap also covers. */
double drove_audit_gap(const struct audit *audit, const struct member *member,
                       const float *parameters, double claimed);

#endif
