/* A scaling study: the same job under many parallel settings, timed. */
#ifndef DROVE_STUDY_SCALE_SWEEP_H
#define DROVE_STUDY_SCALE_SWEEP_H

#include "study/tune/grid.h"

#define MAX_REPEATS 99

struct sweep_request {
    const struct drove_options *options;
    const struct job *job; /* its target loss is timed, and stops no run */

    /* Every option that the user gave of those that can be swept, also with one value. */
    struct grid grid;

    const size_t *row_counts; /* NULL for all rows */
    size_t row_count_count;
    bool weak; /* rows, and the batch of sync, in proportion to the threads */
    size_t repeats;

    /* For a study of critical paths: the team to go up to, in place of this machine's cores.
     * Options that were not given then keep their defaults, and are not compared. 0 for a timed
     * study. */
    size_t predicted_cores;

    /* Optional. */
    void (*tell)(size_t finished_runs, size_t runs);
};

/* The yardstick after an epoch, and the training time until then. */
struct moment {
    double seconds;
    double loss;
};

/* One run. */
struct timing {
    const char *isa; /* these six as the trainer used them */
    size_t threads;
    size_t batch;
    size_t period;
    size_t fetch;
    size_t push;
    size_t rows;
    size_t epochs;
    double seconds_per_epoch;
    double objective;
    double validation_loss;
    double shares[PHASE_COUNT];
    double staleness;
    double bytes_per_epoch; /* sent between ranks, or to and from a parameter server */
    struct moment *moments;
    size_t moment_count;
    size_t moment_capacity;
};

/* What could not be measured is NaN. */
struct setting {
    struct drove_options options;
    size_t row_count; /* asked for; 0 for all */
    size_t serial;    /* the setting that differs only in having one thread */
    bool listed;      /* false for a serial setting that is run only to compare with */

    drove_error outcome;
    struct timing *timings;      /* [repeats] */
    const struct timing *median; /* by time; NULL if a run diverged or was refused */
    double spread;               /* slowest less fastest, over the median */
    double examples_per_second;
    double speedup;
    double efficiency;
    double epochs_to_target;
    double seconds_to_target;
    bool oversubscribed; /* more workers than cores */
};

/* Starts as {0}. Settings that differ only in threads are next to each other. */
struct sweep {
    struct setting *settings;
    size_t count;
    size_t capacity;
    size_t repeats;

    /* The yardstick is the objective, but the validation loss where settings have different rows.
     */
    bool by_validation;
    double target;
    size_t best; /* soonest at the target, or, if none gets there, lowest in the end */
};

/* Whether an option means anything in a mode. */
bool drove_applies_to_mode(const char *option, const struct mode *mode);

/* Makes the list of settings; sweep_settings.c. Free the sweep also after a failure. */
bool drove_sweep_plan(const struct sweep_request *request, struct sweep *sweep, drove_error *error);

/* Runs them. Fails if none succeeds. Among ranks, all make the call. */
bool drove_sweep_run(const struct sweep_request *request, struct sweep *sweep, drove_error *error);

/* Works out everything from `median` on, from the timings; sweep_summary.c. */
void drove_sweep_summarise(struct sweep *sweep, double target, size_t cores);

void drove_sweep_free(struct sweep *sweep);

#endif
