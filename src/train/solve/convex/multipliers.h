/* The method of multipliers, which turns a loss with a kink into a series of smooth ones. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_MULTIPLIERS_H
#define DROVE_TRAIN_SOLVE_CONVEX_MULTIPLIERS_H

#include "train/solve/convex/objective.h"

/* Expands the smoothed loss of the rows from `first_row`, and gives the values of the loss itself
 * and of its tangents too. */
void drove_smooth_kinks(const struct objective *objective, size_t first_row,
                        const struct expansion *rows, double *exact, double *tangents);

/* Starts the next round from the objective's slopes. */
void drove_update_multipliers(struct objective *objective);

#endif
