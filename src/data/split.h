/* Cutting a data set into training and validation rows, with each class, or each stretch of the
 * targets' range, in proportion on both sides. */
#ifndef DROVE_DATA_SPLIT_H
#define DROVE_DATA_SPLIT_H

#include "data/view.h"

/* Row numbers in ascending order. */
struct split {
    uint32_t *training;
    size_t training_count;
    uint32_t *validation;
    size_t validation_count;
};

/* Under several ranks the view is one rank's shard, and the same rows of the file are held
 * out whatever the number of ranks or threads. 0 threads stands for all usable cores. */
bool drove_split_holdout(struct split *split, const struct view *view, double share, uint64_t seed,
                         size_t threads, const struct ranks *ranks, drove_error *error);

/* The folds of one seed hold out every row exactly once. */
bool drove_split_fold(struct split *split, const struct view *view, size_t fold, size_t folds,
                      uint64_t seed, drove_error *error);

void drove_split_free(struct split *split);

#endif
