/* Cross-validation of many settings at once. One worker runs a fold of a path of trials, on the one
 * copy of the data, so no result depends on the team that shares them out. */
#ifndef DROVE_STUDY_TUNE_TRIALS_H
#define DROVE_STUDY_TUNE_TRIALS_H

#include "study/tune/criterion.h"
#include "study/tune/grid.h"

/* Over the folds. The spread is their standard deviation, and NaN for one fold. */
struct estimate {
    double mean;
    double spread;
};

struct trial {
    struct drove_options options;
    drove_error outcome;    /* of the first fold that diverged or was refused, else DROVE_OK */
    struct estimate loss;   /* on the validation rows, without penalties */
    struct estimate score;  /* accuracy for classes, RMSE for values */
    struct estimate metric; /* the criterion's, if there is one */
    size_t passes;          /* full-batch ones, in all folds */
    bool stopped_short;     /* of the tolerance, in some fold */

    /* NULL, or each fold's model, without its schema, for later trials to start from. */
    struct predictor *models;
    size_t model_count;
};

struct validation {
    const struct job *job; /* the data, and the team's size and pinning */
    size_t folds;          /* 1 uses the job's own validation rows or holdout */

    /* Optional; called on the calling thread. */
    void (*tell)(size_t finished_runs, size_t runs);

    struct criterion criterion; /* {0} for none */
};

struct round {
    struct trial *trials;
    size_t count;
    bool keeps_models;        /* of the trials that take a warm start */
    const struct trial *near; /* NULL, or an earlier trial whose kept models each one starts from */
};

/* Fills in each trial from its options. */
bool drove_run_trials(const struct validation *validation, const struct round *round,
                      drove_error *error);

void drove_drop_models(struct trial *trial);

#endif
