/* A worker: what it has of its own, and what it shares with the others. Worker 0 is the leader. It
 * runs on the calling thread, and alone talks to the observer, to files and to other ranks. */
#ifndef DROVE_TRAIN_STEP_WORKER_H
#define DROVE_TRAIN_STEP_WORKER_H

#include "train/step/epoch.h"
#include "train/step/tally.h"
#include "train/step/timing.h"
#include "train/step/touched.h"

#include <pthread.h>

struct shared {
    struct weight_state state; /* the weights, and the optimiser's state */
    struct worker **workers;
    void *mode; /* what the mode's init_shared returned */

    /* For clipping. Steps take turns, so that one is cleared while the other is still read. */
    struct exact_sum step_squares[2];
};

/* A worker's sums over some rows of its own. */
struct partial {
    float *dense; /* laid out as the parameters */
    struct touched touched;
};

/* What the optimiser needs to move some weights; see update.h. */
struct updater {
    struct weight_state shared;
    struct weight_state replica;   /* all NULL if the worker has none */
    bool is_racing;                /* other workers write the same shared weights meanwhile */
    const struct damping *damping; /* NULL for whole steps; see delay.h */

    /* Of the present step: */
    struct step step;
    float scale;               /* 1 / rows */
    float clip_factor;         /* 1 leaves the gradient as it is */
    struct exact_sum *squares; /* NULL, or where the gradient's squares are added up */
    size_t clipped_steps;

    size_t room; /* floats in each of these: */
    struct weight_state packed;
    float *shares;
    float *damped;
    float *divisors;
    float *previous;
};

struct worker {
    const struct plan *plan;
    const struct epoch *epoch;
    struct shared *shared;
    const struct member *member; /* the thread that hosts it */
    size_t index;
    struct pool pool;
    drove_error error;

    uint32_t *rows; /* those it has drawn */
    struct activations activations;
    struct pass pass;
    size_t pass_rows; /* the most that a pass can take */
    struct partial partial;
    struct updater updater;
    void *mode; /* whatever else the mode keeps for it */

    struct tally tally;
    struct stopwatch stopwatch;
    double staleness; /* summed over the steps at which it was measured */
    double stale_steps;
    double bytes_sent; /* to other ranks, or to and from a parameter server */
};

static inline bool leads(const struct worker *worker)
{
    return worker->index == 0;
}

/* The workers on a member's thread: one, or all of them in a simulation. */
static inline struct range hosted_workers(const struct plan *plan, const struct member *member)
{
    return share_of(plan->workers, member->index, member->count);
}

static inline bool has_replica(const struct worker *worker)
{
    return worker->updater.replica.of[STATE_WEIGHTS] != NULL;
}

/* The weights and optimiser state that the worker's dense steps read and write. */
static inline const struct weight_state *home_state(const struct worker *worker)
{
    return has_replica(worker) ? &worker->updater.replica : &worker->updater.shared;
}

/* The barrier, charged as waiting. */
static inline void wait_for_team(struct worker *worker)
{
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_WAITING);
}

/* The same after a run of steps, and so timed whether or not the last step was. */
static inline void wait_after_steps(struct worker *worker)
{
    time_always(&worker->stopwatch);
    wait_for_team(worker);
}

static inline void wait_for_lock(struct worker *worker, pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    lap(&worker->stopwatch, PHASE_WAITING);
}

/* For workers that move in step, who all call it with the same position after a barrier. Returns
 * whether to go on. */
static inline bool poll_together(const struct worker *worker, size_t position)
{
    const struct poll *poll = &worker->epoch->poll;

    if (position < poll->due) {
        return true;
    }

    drove_team_wait(worker->member);
    if (leads(worker)) {
        poll->call(poll->monitor, position);
    }
    drove_team_wait(worker->member);
    return !poll->must_stop;
}

/* The embedding of one part of the state, as this worker sees it. */
struct embedding drove_worker_embedding(const struct worker *worker, enum state_part part);

/* Room for passes over up to `rows` rows, which read the weights that the worker's updates write.
 */
void drove_worker_take_pass(struct worker *worker, size_t rows);

/* The model's forward and backward pass, which leave the rows' activations and deltas and tally
 * their losses. The `upcoming` rows that follow in the list are prefetched. */
void drove_backpropagate(struct worker *worker, const uint32_t *rows, size_t count,
                         size_t upcoming);

/* Sets the rate and the scale for the step with this number, from 1, on `rows` rows. It spans from
 * `start` to `end`, which are shares of the present epoch. */
void drove_begin_step(struct worker *worker, uint64_t number, size_t rows, double start,
                      double end);

#endif
