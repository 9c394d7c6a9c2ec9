/* Training, from a data set and settings to a predictor. */
#ifndef DROVE_TRAIN_TRAIN_H
#define DROVE_TRAIN_TRAIN_H

#include "models/predictor.h"
#include "train/settings.h"

#include <stdatomic.h>

/* Losses are in the data's own units. What was not measured is NaN. */
struct progress {
    const struct train_settings *settings; /* with the defaults filled in */
    size_t epoch;                          /* from 1; a full-batch pass counts as one more */
    size_t pass;                           /* from 1, or 0 during SGD */
    bool epoch_ended;
    double fraction; /* of the planned run */
    double seconds;  /* in the epochs alone */
    double rate;     /* of the latest step */
    double momentum;

    /* At the end of an epoch: */
    double examples_per_second;
    double loss;          /* the mean of what rows lost when they were met, without penalties */
    double objective;     /* of the weights now, on all training rows, with penalties */
    double gap;           /* see struct report */
    double gradient_norm; /* the root mean square over the epoch's steps */
    double validation_loss;
    double validation_score; /* accuracy for classes, RMSE for values */
};

enum verdict {
    GO_ON,
    STOP_AND_KEEP, /* the run succeeds with the model as it is */
    INTERRUPT,     /* the checkpoint is saved and the run fails with DROVE_INTERRUPTED */
};

/* Arrives as {GO_ON, NaN, NaN}. Set what should change. */
struct steering {
    enum verdict verdict;
    double rate; /* replaces the initial rate; the schedule still applies to it */
    double momentum;
};

/* Called on the thread that called drove_train, after each epoch and some twenty times a second
 * within one. Among ranks, any one's verdict holds for all, and rank 0 steers. */
struct observer {
    void (*observe)(void *context, const struct progress *progress, struct steering *steering);
    void *context;
};

enum work_state {
    WORK_NOT_KEPT, /* none has been done, or there is no checkpoint */
    WORK_UNSAVED,
    WORK_SAVED,
};

/* Shared with a program's signal handler. While work is unsaved, the handler sets `is_requested`,
 * and the run saves its checkpoint and fails with DROVE_INTERRUPTED. At any other time nothing is
 * gained by waiting, so the handler may end the process. */
struct interruption {
    _Atomic enum work_state work;
    atomic_bool is_requested;
};

struct selection {
    const struct dataset *data;
    const uint32_t *rows; /* NULL for all, or [count] in ascending order */
    size_t count;
};

/* Measurements that cost something, and so are off until asked for. */
struct measures {
    bool time_shares; /* and staleness */
    bool gradient_norm;
    bool objective_each_epoch; /* outside the timed part */
};

struct model_update;

/* Among ranks, a data set that is not `sharded` is taken to be the same on all, and is sharded
 * here. */
struct job {
    struct train_settings settings;
    struct selection training;
    struct selection validation;       /* optional; in the training data's schema */
    const struct custom_model *custom; /* in place of training data */
    const struct predictor *start;     /* optional warm start, whose schema the data has */
    const struct model_update
        *update; /* optional: the data has grown that schema, and adds to it */
    const char *checkpoint_path;
    const char *resume_path;
    const struct ranks *ranks;
    struct observer observer;
    struct interruption *interruption; /* optional */
    struct warnings warnings;
    struct measures measures;
    bool wants_gap; /* also of a convex model that SGD alone has trained */
};

enum phase {
    PHASE_GRADIENT,
    PHASE_REDUCTION,
    PHASE_UPDATE,
    PHASE_WAITING,
    PHASE_COMMUNICATION,
    PHASE_COUNT,
};

enum ending {
    ENDED_ALL_EPOCHS,
    ENDED_NO_IMPROVEMENT,
    ENDED_TARGET_MET,
    ENDED_OUT_OF_TIME,
    ENDED_BY_OBSERVER,
    ENDED_AT_TOLERANCE,
    ENDED_ALL_PASSES,
    ENDED_BY_ROUNDING,
};

struct report {
    struct train_settings settings; /* as used: defaults filled in, and the real team's size */
    size_t rows;                    /* trained on, over all ranks */
    size_t epochs;                  /* completed */
    size_t best_epoch;              /* whose model was kept; 0 without early stopping */
    size_t passes;                  /* full-batch ones, which are not among the epochs */
    enum ending ending;
    bool converged;
    double objective;
    double gap; /* a proven bound on its distance from the optimum, as a share of that; or NaN */
    double validation_loss; /* of the model that was kept */
    double validation_score;
    double train_seconds;
    double shares[PHASE_COUNT]; /* of the workers' time; they add up to 1 */
    double staleness;  /* asynchronous modes: others' steps between a step's read and its write */
    double bytes_sent; /* by all ranks, and between replicas and their parameter server */
    int cpus[MAX_WORKERS];
    drove_error checkpoint_failure; /* DROVE_OK, or a save that the run went on without */
};

/* A failure leaves `predictor` as {0}. A caller's own model gets an empty schema. */
bool drove_train(const struct job *job, struct predictor *predictor, struct report *report,
                 drove_error *error);

#endif
