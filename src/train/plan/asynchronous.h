/* Defaults and refusals for the modes in which each worker takes whole steps of its own. */
#ifndef DROVE_TRAIN_PLAN_ASYNCHRONOUS_H
#define DROVE_TRAIN_PLAN_ASYNCHRONOUS_H

#include "models/recipe.h"
#include "train/plan/plan.h"

bool drove_check_asynchronous(const struct problem *problem, drove_error *error);

void drove_recipe_for_replicas(const struct problem *problem, const struct ranks *ranks,
                               struct recipe *recipe);
void drove_recipe_for_shared_weights(const struct problem *problem, const struct ranks *ranks,
                                     struct recipe *recipe);

/* Raises an automatic rate, for this many workers whose copies are averaged. */
void drove_make_up_for_averaging(struct plan *plan, size_t workers, bool averages_all);

#endif
