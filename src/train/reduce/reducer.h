/* The ways in which a team adds up the gradient of one batch. */
#ifndef DROVE_TRAIN_REDUCE_REDUCER_H
#define DROVE_TRAIN_REDUCE_REDUCER_H

#include "train/step/update.h"

struct reducer {
    /* Each returns NULL, or leaves the pool failed, if memory runs out. */
    void *(*init_shared)(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool);
    void (*init_worker)(struct worker *worker, void *shared);

    /* Called by all workers, with this rank's positions in the epoch. It returns the sums that this
     * worker has yet to apply, after a barrier that follows every read of the weights. */
    struct gradient_slice (*sum)(struct worker *worker, void *shared, struct range batch);

    /* As a mode's hook. */
    double (*fetched_bytes)(const struct worker *worker);

    /* Optional, for a reducer that keeps the weights in a layout of its own. All workers call these
     * before an epoch's first step and after its last. */
    void (*take_weights)(struct worker *worker);
    void (*return_weights)(struct worker *worker);
};

extern const struct reducer drove_ordered_reducer;
extern const struct reducer drove_column_reducer;
extern const struct reducer drove_tree_reducer;
extern const struct reducer drove_clause_reducer;

/* A worker's part in a synchronous step. */
struct sync_worker {
    struct range tiles; /* that it applies */
    size_t batch_rows;  /* this rank's */
    struct gradient_slice slice;
    void *reduction; /* the reducer's own */
};

static inline struct sync_worker *sync_of(const struct worker *worker)
{
    return worker->mode;
}

const struct reducer *drove_choose_reducer(const struct plan *plan);

/* Draws the worker's even share of the positions into its list of rows, and returns that share,
 * counted from the first of them. */
static inline struct range draw_shard(struct worker *worker, struct range positions)
{
    const struct range shard = share_of(positions.count, worker->index, worker->plan->workers);

    drove_sample(&worker->epoch->sampler,
                 (struct range){positions.first + shard.first, shard.count}, worker->rows);
    return shard;
}

#endif
