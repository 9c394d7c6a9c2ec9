/* What a user can ask of a training run. Start from drove_default_settings(). A NULL, a count of 0
 * and a NaN each leave the choice to the data. Ranges are checked where options are parsed, and
 * combinations when a run is prepared. */
#ifndef DROVE_TRAIN_SETTINGS_H
#define DROVE_TRAIN_SETTINGS_H

#include "kernels/precision.h"
#include "machine/team.h"
#include "models/model.h"
#include "optim/optimizer.h"
#include "optim/schedule.h"

#define BATCH_ALL SIZE_MAX
#define HOT_AUTO SIZE_MAX

enum reduction {
    REDUCE_ORDERED,
    REDUCE_CLAUSE,
};

/* What users call the values of an enumeration, in order. Each ends with NULL. */
extern const char *const drove_reduction_words[];
extern const char *const drove_scale_words[];

struct objective_settings {
    enum scale_method scale;
    bool balance_classes;
    double l2;
    double l1;
};

struct step_settings {
    const struct optimizer *optimizer;
    const struct schedule *schedule;
    const struct precision *precision;
    double rate;
    double momentum;
    double warmup; /* epochs */
    double clip;   /* 0 for none */
    double noise;  /* 0 for none */
    double weight_decay;
    bool average;
    bool precondition;
    size_t batch;
    size_t base_batch;
    const struct sampling *sampling;
    uint64_t seed;
};

struct stop_settings {
    size_t epochs;
    double max_seconds; /* NaN for no limit */
    double target_loss; /* NaN for none; met by the objective */
    double holdout;     /* 0 for none */
    size_t patience;    /* 0 never stops early */
    double tolerance;   /* of the full-batch passes; 0 leaves it open, and NaN forbids them */
    size_t passes;      /* their budget, which has no option of its own */
};

struct parallel_settings {
    size_t threads;
    const struct mode *mode;
    enum reduction reduction;
    struct pinning pinning;
    size_t hot;
    size_t period;
    double elastic; /* 0 for plain averaging */
    size_t fetch;   /* steps between a replica's fetches from the parameter server */
    size_t push;    /* and between its pushes */
    size_t shards;  /* of that server; it has no option, since it changes no result */
    bool simulate;
    const struct kernels *kernels;
};

struct train_settings {
    struct model_settings model;
    struct objective_settings objective;
    struct step_settings steps;
    struct stop_settings stop;
    struct parallel_settings parallel;
    bool is_experiment; /* in SGD: the user has said how to step or when to stop */
};

/* Stands for taking no minibatch steps at all, so it has no update. */
extern const struct optimizer drove_lbfgs_optimizer;

static inline const struct precision *precision_asked(const struct train_settings *settings)
{
    return settings->steps.precision != NULL ? settings->steps.precision : &drove_float32;
}

static inline bool lowers_precision(const struct train_settings *settings)
{
    return precision_asked(settings) != &drove_float32;
}

struct train_settings drove_default_settings(void);

#endif
