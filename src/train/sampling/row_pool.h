/* The rows that an epoch draws from, where that is not all of them. Before each epoch the easiest
 * of the others join, and none ever leaves. Each class gives the same share of its rows, so that no
 * pool is all of one class.
 *
 * A row's difficulty is the data's, or else its loss under the latest weights. Untrained weights
 * tell nothing, so in that case the first epoch has no pool and meets every row. */
#ifndef DROVE_TRAIN_SAMPLING_ROW_POOL_H
#define DROVE_TRAIN_SAMPLING_ROW_POOL_H

#include "data/sort.h"
#include "train/sampling/sampler.h"

struct row_pool {
    /* For each row of the whole file, and alike on all ranks: the epoch in which it joined, from 1,
     * or 0. This is all that a checkpoint needs. NULL for a run that has no pool. */
    double *joined;
    size_t file_rows;

    /* The rest is room, and is of this rank's rows. */
    uint32_t *rows; /* those outside the pool, and once it has grown, those inside */
    size_t count;
    float *difficulties; /* of those outside */
    struct keyed *ranking;
    size_t *class_sizes;
    size_t *class_members; /* of the pool */
};

/* All ranks call it together. It takes nothing unless the plan's sampling has a pool. */
void drove_row_pool_take(struct row_pool *pool, const struct plan *plan, struct pool *memory);

/* All members of the team call it before an epoch, and the leader points the sampler at the pool.
 * A member that fails leaves the cause in its `error`. */
void drove_row_pool_grow(struct row_pool *pool, const struct plan *plan, size_t epoch,
                         const float *weights, const struct member *member, struct sampler *sampler,
                         drove_error *error);

#endif
