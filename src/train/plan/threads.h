/* What --threads auto stands for. */
#ifndef DROVE_TRAIN_PLAN_THREADS_H
#define DROVE_TRAIN_PLAN_THREADS_H

#include "train/plan/problem.h"

/* A rough guess at one step's time on one core, from its arithmetic. */
double drove_step_seconds(const struct problem *problem);

/* False for a run so short that starting threads would cost more than they save. */
bool drove_is_worth_a_team(const struct problem *problem);

/* As many of `cores` as the steps can keep busy: where all workers share each step, and where each
 * takes its own. */
size_t drove_threads_to_share_steps(const struct problem *problem, size_t cores,
                                    const struct warnings *warnings);
size_t drove_threads_for_own_steps(const struct problem *problem, size_t cores,
                                   const struct warnings *warnings);

/* The same where their updates take turns. */
size_t drove_threads_under_one_lock(const struct problem *problem, size_t cores,
                                    const struct warnings *warnings);

#endif
