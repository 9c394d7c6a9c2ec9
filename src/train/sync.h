/* What the files of synchronous mode share. */
#ifndef DROVE_TRAIN_SYNC_H
#define DROVE_TRAIN_SYNC_H

#include "train/exchange.h"
#include "train/worker.h"

/* A way for the team to add up one batch's gradient. */
struct reducer {
    void (*arrange)(struct run *run);
    void (*equip)(struct run *run, struct worker *worker);

    /* Called by all workers, with this rank's positions in the epoch. It returns the sums that this
     * worker has yet to apply, after a barrier that follows every read of the weights. */
    struct portion (*sum)(struct run *run, struct worker *worker, struct range batch);
};

extern const struct reducer drove_ordered_reducer;
extern const struct reducer drove_block_reducer;
extern const struct reducer drove_clause_reducer;

struct sync_run {
    const struct reducer *reducer;
    void *reduction; /* the reducer's */
    struct exchange exchange;

    /* Nothing stands between a tile's sums and its update, so a reducer may do both at once. */
    bool is_fused;
};

struct sync_worker {
    struct range tiles; /* that it applies */
    struct portion portion;
    float *tile_sums; /* for the ordered reducer */
    size_t turns;     /* steps so far, for the clause */
};

static inline struct sync_run *sync_run(const struct run *run)
{
    return run->state;
}

static inline struct sync_worker *sync_worker(const struct worker *worker)
{
    return worker->state;
}

/* Draws the worker's even share of the positions into its list of rows, and returns that share,
 * counted from the first of them. */
static inline struct range draw_shard(const struct run *run, struct worker *worker,
                                      struct range positions)
{
    const struct range shard = share_of(positions.count, worker->index, run->worker_count);

    drove_sample(&run->sampler, (struct range){positions.first + shard.first, shard.count},
                 worker->rows);
    return shard;
}

#endif
