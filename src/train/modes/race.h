/* What Hogwild! and locked mode share: the workers race through the shuffled rows, and claim them a
 * chunk at a time from one counter, so a slow core holds nobody up. */
#ifndef DROVE_TRAIN_MODES_RACE_H
#define DROVE_TRAIN_MODES_RACE_H

#include "train/modes/mode.h"
#include "train/step/hot_weights.h"

/* Padded, so that the lines that workers fight over hold nothing else. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct race {
    struct merging merging;        /* of the hot weights */
    const struct damping *damping; /* NULL, or that of step/delay.h */
    struct rating_list ratings;    /* NULL, or the shuffled copy of fused_blocks.h */
    atomic_bool *weight_locks;     /* NULL, or those of step/revision.h */
    size_t end;                    /* of the positions that can be claimed */

    _Alignas(CACHE_LINE) atomic_size_t unclaimed; /* the first position that no worker has */
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
};

static inline struct race *race_of(const struct worker *worker)
{
    return worker->shared->mode;
}

/* Sets the size of a chunk, and among ranks that of a round. */
void drove_divide_into_chunks(struct plan *plan);

/* A mode's init_shared, which returns a struct race. */
void *drove_race_init_shared(const struct plan *plan, const struct weight_state *state,
                             struct pool *pool);
void drove_race_init_worker(struct worker *worker);

/* Empty if no rows are left, or a poll has said to stop. */
struct range drove_claim_positions(struct worker *worker);

/* The same, drawn as the worker's chunk. False if it is empty. */
bool drove_claim_chunk(struct worker *worker);

/* An epoch in which each thread calls `race`, which claims chunks until none is left. Among ranks
 * there is one race a round. Returns the position that was reached. */
size_t drove_run_race(struct worker *worker, void (*race)(struct worker *worker));

/* The same race with the workers taking turns. One thread needs no lock, so it serves both modes.
 */
size_t drove_simulate_race(struct worker *leader);

#endif
