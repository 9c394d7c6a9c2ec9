/* What the modes share in which each worker takes whole steps of its own.
 *
 * A step has two halves: it reads the weights and finds a gradient, and later writes an update. A
 * thread lets the workers that it hosts take turns, each writing one step and reading the next.
 * With one worker a thread that is plain asynchronous SGD. With all of them on one thread it is the
 * simulation, in which every other worker writes between a step's read and its write. */
#ifndef DROVE_TRAIN_ASYNC_H
#define DROVE_TRAIN_ASYNC_H

#include "train/row_steps.h"

#include <pthread.h>

/* Padded, so that the lines that workers fight over hold nothing else. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct async_run {
    size_t chunk_rows; /* the most that a worker draws at once */
    size_t round_rows; /* of all ranks, between two averagings */
    size_t own_size;   /* of each worker's private copy, as in updater.h */
    size_t own_rows;
    float *merge_shares; /* [own_size], for Hogwild!'s hot weights */

    /* NULL, or the shuffled copy of rating_steps.h. */
    uint32_t *pairs;
    float *targets;

    _Alignas(CACHE_LINE) atomic_size_t unclaimed; /* the first position that no worker has */
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct async_worker {
    struct range chunk; /* this rank's positions */
    size_t begun;       /* of the chunk's rows */

    /* Where the chunk stands in the epoch, as a position, and how far each row takes it. */
    double start;
    double pace;

    struct portion pending; /* read, and not yet written */
    size_t pending_rows;
    bool takes_row_steps;
    struct row_step row_step; /* in place of `pending`, if so */
    uint64_t steps;           /* that its private state has seen */
    uint64_t written;         /* since it started */
    uint64_t seen;            /* the others' steps when the weights were read */

    float *row_sums; /* NULL, or for a step on one sparse row, which needs no set of columns */
    float *snapshot; /* NULL, or what a caller's model reads in place of the racing weights */
    float *merged;   /* the hot weights as they were after the last merge */
    size_t resets;   /* the run's, when the private copy was made */

    _Alignas(CACHE_LINE) atomic_size_t published; /* steps, while staleness is measured */
};

static inline struct async_run *async_run(const struct run *run)
{
    return run->state;
}

static inline struct async_worker *async_worker(const struct worker *worker)
{
    return worker->state;
}

/* Takes the run's state from its pool, for the mode to fill in; NULL if that fails. */
struct async_run *drove_async_arrange(struct run *run);

/* Once the sizes are set, refuses a team whose buffers would not fit. */
void drove_async_require(struct run *run);

void drove_async_equip(struct run *run, struct worker *worker);

/* Draws these positions as the worker's chunk. Its steps move through the epoch from `start`. */
void drove_take_chunk(const struct run *run, struct worker *worker, struct range positions,
                      double start, double pace);

/* Reads the next step of the chunk. False if none is left. */
bool drove_read_step(const struct run *run, struct worker *worker);

/* Writes the step that was read, if any. */
void drove_write_step(const struct run *run, struct worker *worker);

/* Lets the others see, where staleness is measured, that the worker has written more steps. */
void drove_publish_steps(struct worker *worker, size_t steps);

/* The steps that all other workers have published. */
uint64_t drove_others_steps(const struct run *run, const struct worker *worker);

#endif
