/* The step of a worker that does not wait for the others. It has two halves: reading the weights to
 * find a gradient, and writing the update. Other workers may write in between. */
#ifndef DROVE_TRAIN_STEP_ASYNC_H
#define DROVE_TRAIN_STEP_ASYNC_H

#include "models/fused.h"
#include "train/step/update.h"

/* The rows that a worker has drawn, and how far it has come in them. */
struct chunk {
    struct range positions; /* this rank's */
    struct range batch;     /* the present one, counted from the first of them */

    /* Where the chunk stands in the epoch, as a position, and how far each row takes it. */
    double start;
    double pace;
};

static inline bool is_last_batch(const struct chunk *chunk)
{
    return chunk->batch.first + chunk->batch.count == chunk->positions.count;
}

/* Padded, so that the line that other workers read holds nothing else. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct async_worker {
    struct chunk chunk;
    struct gradient_slice gradient;   /* found, and not yet applied */
    const struct row_step *row_step;  /* NULL, or the model's fused step */
    struct row_gradient row_gradient; /* in place of `gradient`, for that */

    float *row_sums;       /* NULL, or the gradient of a step on one sparse row */
    float *stable_weights; /* NULL, or a copy for a model that cannot read racing ones */
    float *merged;         /* the hot weights as they were after the last merge */

    atomic_bool *weight_locks; /* NULL unless its steps are revised; see revision.h */

    uint64_t replica_steps; /* that its private optimiser state has seen */
    size_t restarts;        /* the epoch's, when the replica was made */

    /* While staleness is measured: */
    bool reads_once_a_round;
    uint64_t others_steps; /* when it read the weights */
    _Alignas(CACHE_LINE) atomic_size_t published_steps;
};

static inline struct async_worker *async_of(const struct worker *worker)
{
    return worker->mode;
}

/* Fails the pool unless all the workers' buffers fit in memory. */
void drove_async_require(const struct plan *plan, const struct weight_state *shared,
                         struct pool *pool);

void drove_async_init(struct worker *worker);

/* As a thread takes up an epoch: its workers' replicas take the shared optimiser state, and also
 * the weights if those were set from outside the steps. */
void drove_async_resume(const struct worker *worker);

/* Draws these positions as the worker's chunk. Its steps move through the epoch from `start`. */
void drove_draw_chunk(struct worker *worker, struct range positions, double start, double pace);

/* Moves on to the chunk's next batch. False if none is left. */
bool drove_next_batch(struct worker *worker);

void drove_find_gradient(struct worker *worker);
void drove_apply_update(struct worker *worker);

/* What a model's fused step needs to know of the present step. */
struct descent drove_descent_of(const struct worker *worker);

#endif
