/* A training run: what its workers share, and what each has of its own. Worker 0 is the leader. It
 * runs on the calling thread, and alone talks to the observer, to files and to other ranks. */
#ifndef DROVE_TRAIN_RUN_H
#define DROVE_TRAIN_RUN_H

#include "train/course.h"
#include "train/sampler.h"
#include "train/stopwatch.h"
#include "train/updater.h"

#include <stdatomic.h>

/* A worker's sums over some rows of its own. */
struct partial {
    float *dense; /* laid out as the parameters */
    struct touched touched;
};

/* What evaluate.h adds up. */
struct scores {
    struct exact_sum losses;
    struct exact_sum weights;
    struct exact_sum merits; /* a row's is 1 for the right class, or its squared error */
    int64_t rows;
};

struct worker {
    const struct member *member;
    size_t index;
    struct worker *next; /* on the same thread, in a simulation */
    struct pool pool;
    drove_error error;

    uint32_t *rows; /* those it has drawn */
    struct factors factors;
    struct pass pass;
    size_t pass_rows; /* the most that a pass can take */
    struct partial partial;
    struct updater updater;
    struct exact_sum step_squares; /* for clipping */
    void *state;                   /* the mode's */

    struct tally tally;
    struct scores scores;
    struct stopwatch stopwatch;
    double staleness; /* summed over the steps at which it was measured */
    double stale_steps;
};

/* Why the workers left an epoch, or should take no more. */
enum halt {
    HALT_NONE,
    HALT_TO_SAVE, /* and then go on */
    HALT_OUT_OF_TIME,
    HALT_BY_OBSERVER,
    HALT_INTERRUPTED,
    HALT_FAILED,
};

/* When the leader next looks up from its work; see watch.h. */
struct watch {
    size_t position;
    size_t interval; /* rows */
    size_t last_position;
    double last_time;
    double run_started;
    double epoch_started;
};

/* What the team has to do with the planes after an epoch. */
enum errand {
    ERRAND_NONE,
    ERRAND_REMEMBER, /* them as good */
    ERRAND_RESTORE,  /* the good ones */
};

struct checkpointing {
    struct facts options;
    struct facts data;
    double last_time;
    double last_cost; /* seconds */
};

struct run {
    const struct job *job;
    const struct ranks *ranks;
    struct problem *problem;
    const struct train_settings *settings;
    const struct model *model;
    struct report *report;
    drove_error *error;
    struct pool pool;

    struct planes planes;
    struct planes good; /* as they were after the course's good epoch, or all NULL */
    float *average;     /* NULL, or of the iterates */
    struct rarities rarities;
    struct tiles tiles;
    size_t resets; /* how often the planes were set from outside the steps */

    struct worker **workers;
    size_t worker_count;
    void *state; /* the mode's */

    struct course course;
    size_t reached; /* the position at which the workers left the epoch */
    struct sampler sampler;
    struct progress progress;
    struct view probe; /* a few of the training rows */
    double probe_loss;
    double training_loss;
    enum errand errand;
    struct watch watch;
    struct checkpointing checkpointing;
    _Atomic enum halt halt;
};

static inline bool leads(const struct worker *worker)
{
    return worker->index == 0;
}

static inline bool is_sparse(const struct run *run)
{
    return has_table(run->model, &run->problem->training);
}

/* The barrier, charged as waiting. */
static inline void wait_for_team(struct worker *worker)
{
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_WAITING);
}

/* The leader acts while all others stand still. What it leaves holds until the next such call. */
static inline void let_leader(struct run *run, const struct worker *worker,
                              void (*act)(struct run *run))
{
    drove_team_wait(worker->member);
    if (leads(worker)) {
        act(run);
    }
    drove_team_wait(worker->member);
}

/* For the leader: halts the run with the error of any rank that did not succeed. */
static inline bool go_on_if(struct run *run, bool succeeded)
{
    const bool agreed = ranks_agree(run->ranks, succeeded, run->error);

    if (!agreed) {
        run->halt = HALT_FAILED;
    }
    return agreed;
}

/* The same for the workers' pools and errors. */
bool drove_check_workers(struct run *run);

/* Every member of the team calls this first. It takes all of the run's memory, each part on the
 * thread that will use it, and returns the member's first worker; NULL for all if any failed. */
struct worker *drove_run_join(struct run *run, const struct member *member);

void drove_run_free(struct run *run);

#endif
