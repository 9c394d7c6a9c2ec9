/* X' r on wide sparse rows, for matrix.c. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_STRIPS_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_STRIPS_H

#include "train/solve/algebra/matrix.h"

/* NULL where the groups are enough for the team, or the memory is not enough for strips. */
struct strips *drove_strips_take(const struct matrix *matrix, size_t workers, struct pool *pool);
void drove_strips_prepare(const struct matrix *matrix, const struct crew *crew);

/* Writes the sums of the member's strip over some rows. No strip has the column of ones. */
void drove_strips_sum(const struct matrix *matrix, const struct crew *crew, struct range rows,
                      const struct column_sums *job);

#endif
