/* What the leader keeps in order to judge, save and stop a run. No mode sees it. It changes only
 * while the other workers stand still, so between those times all may read it. */
#ifndef DROVE_TRAIN_CONTROL_CONTROL_H
#define DROVE_TRAIN_CONTROL_CONTROL_H

#include "train/control/training_state.h"
#include "train/sampling/row_pool.h"
#include "train/solve/solver.h"
#include "train/step/worker.h"

/* Why the workers left an epoch, or should take no more. */
enum halt {
    HALT_NONE,
    HALT_TO_SAVE, /* and then go on */
    HALT_OUT_OF_TIME,
    HALT_BY_OBSERVER,
    HALT_INTERRUPTED,
    HALT_FAILED,
};

/* The measuring of the weights between an epoch's last step and the verdict on it. */
enum review {
    REVIEW_NONE,
    REVIEW_OPEN,
    REVIEW_BROKEN_OFF, /* by an interruption; a resumed run repeats it */
};

/* See monitor.h. */
struct monitor {
    struct progress progress;
    size_t interval; /* rows between polls */
    size_t last_position;
    double last_time;
    double run_started;
    double epoch_started;
};

/* See rollback.h. */
struct rollback {
    struct weight_state snapshot; /* all NULL unless the rate is automatic */
    struct view probe;            /* a few of the training rows */
    double probe_loss;

    /* What the team has to do next. */
    enum {
        SNAPSHOT_KEEP,
        SNAPSHOT_TAKE,
        SNAPSHOT_RESTORE,
    } action;
};

/* See checkpoint.h. */
struct checkpointing {
    struct facts data;
    double last_time;
    double last_cost;    /* seconds */
    drove_error failure; /* of the first save that failed */
};

/* See passes.h. */
struct finish {
    struct solve_task task;
    struct pool pool;
    drove_error pool_error; /* where a failure of the pool must not fail the run */

    void *first_state; /* the solver's, before the members copy it */
    char *states;      /* [members x state_stride] */
    size_t state_stride;
    struct audit *audit; /* in place of those, for the gap of SGD alone */

    bool is_resumed;
    bool has_ended;
    bool must_save;
    bool is_reported;
    double first_distance;
    double fraction;
};

struct control {
    const struct job *job;
    struct report *report;
    drove_error *error;
    struct pool pool;
    struct budget budget; /* of that pool and the workers' */
    size_t members;       /* of the team; in a simulation, fewer than the workers */

    /* What the workers see. */
    struct plan plan;
    struct epoch epoch;
    struct shared shared;

    struct training_state state;
    enum halt halt;
    size_t reached; /* the position at which the workers left the epoch */
    enum review review;
    float *average;        /* NULL, or of the weights after every step */
    struct scores *scores; /* [members]; see evaluate.h */
    double training_loss;

    struct row_pool row_pool;
    uint16_t *order_table; /* for the epoch's sampler */
    struct monitor monitor;
    struct rollback rollback;
    struct checkpointing checkpointing;
    struct finish finish;
};

/* The leader acts while all others stand still. What it leaves holds until the next such call. */
static inline void let_leader(struct control *control, const struct member *member,
                              void (*act)(struct control *control))
{
    drove_team_wait(member);
    if (member->index == 0) {
        act(control);
    }
    drove_team_wait(member);
}

/* For the leader: halts the run with the error of any rank that did not succeed. */
static inline bool go_on_if(struct control *control, bool succeeded)
{
    const bool agreed = ranks_agree(control->job->ranks, succeeded, control->error);

    if (!agreed) {
        control->halt = HALT_FAILED;
    }
    return agreed;
}

/* The same for the workers' errors. */
bool drove_check_workers(struct control *control);

static inline bool has_ended(const struct control *control)
{
    return control->state.ending != ENDED_ALL_EPOCHS ||
           (size_t)control->state.epoch >= control->plan.settings.stop.epochs;
}

static inline void *solver_state(const struct control *control, size_t member)
{
    return control->finish.states + member * control->finish.state_stride;
}

static inline struct crew crew_of(const struct control *control)
{
    return (struct crew){
        .ranks = control->job->ranks,
        .kernels = control->plan.kernels,
        .workers = control->members,
    };
}

/* The share of the flat vector that a member copies or averages. */
static inline struct range own_parameters(const struct control *control,
                                          const struct member *member)
{
    return share_of(control->plan.model->size, member->index, member->count);
}

#endif
