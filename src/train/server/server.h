/* A parameter server: the weights and the optimiser's state, cut into shards that are read and
 * updated independently. A shard has some of the dense tiles, and some rows of the embedding.
 *
 * Among threads the shards lie in the shared state, each behind a lock, and a worker that pushes
 * does the shard's arithmetic itself. Among ranks each rank is the home of one shard, and the
 * others reach it by messages; see post.h. */
#ifndef DROVE_TRAIN_SERVER_SERVER_H
#define DROVE_TRAIN_SERVER_SERVER_H

#include "train/step/update.h"

struct server_shard {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    struct range tiles;
    struct range dense; /* the parameters that those span */
    size_t features;    /* how many rows of the embedding it has */
    uint64_t steps;     /* of the replicas, that it has applied */
};

/* Padded, so that the counters that workers fight over have a line to themselves. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct server {
    size_t shard_count;
    struct server_shard *shards;
    struct client **clients; /* [workers]; see client.h */
    struct post *post;       /* NULL on one rank */

    /* Of the present epoch: */
    _Alignas(CACHE_LINE) atomic_size_t position; /* counts every row known to be claimed */
    atomic_size_t own_rows;                      /* that this rank has claimed */
    atomic_size_t own_chunks;                    /* likewise */
    _Atomic double second_lap;                   /* when it may repeat its rows; 0 if not yet set */
    atomic_size_t finished_workers;
    atomic_bool is_over; /* another rank has said so */
};

static inline struct server *server_of(const struct worker *worker)
{
    return worker->shared->mode;
}

/* Features are in order of frequency, so dealing them out, a cache line at a time, evens the load.
 */
static inline size_t shard_of_feature(size_t feature, size_t shards)
{
    return feature / FLOATS_PER_LINE % larger(shards, 1);
}

static inline bool is_remote(const struct plan *plan, size_t shard)
{
    return rank_count(plan->ranks) > 1 && shard != rank_index(plan->ranks);
}

/* Some of a shard's weights: all the dense ones, and these rows of the embedding. */
struct portion {
    struct range dense;
    size_t count;
    const uint32_t *columns;
};

static inline size_t portion_floats(const struct plan *plan, struct portion portion)
{
    return portion.dense.count + portion.count * feature_tensor(plan->model)->width;
}

/* What a replica's steps have accrued for one shard. */
struct push {
    uint64_t steps;
    uint64_t rows;
    uint64_t seen_steps; /* those of the shard's that the replica knew of */
    struct step last_step;

    float *dense; /* sums over the rows, laid out as the parameters */
    struct sparse_gradient sparse;
    float *seen_sums; /* NULL, or likewise laid out; see step/revision.h */
};

/* With its shards and room for its clients, in the pool. */
struct server *drove_server_take(const struct plan *plan, struct pool *pool);

/* One step of the optimiser on a shard of this rank, with the push's mean gradient. The sums are
 * overwritten. `updater` is the worker's own for the shared state. */
void drove_apply_push(struct worker *worker, const struct updater *updater,
                      struct server_shard *shard, const struct push *push);

/* For the leader, once no push is left: every rank receives all the shards. */
void drove_gather_shards(const struct worker *leader);

#endif
