/* A job made definite: rows split and scaled, a model laid out and started, defaults chosen. */
#ifndef DROVE_TRAIN_PLAN_PROBLEM_H
#define DROVE_TRAIN_PLAN_PROBLEM_H

#include "data/profile.h"
#include "data/split.h"
#include "optim/update.h"
#include "store/checkpoint_file.h"
#include "train/train.h"
#include "train/update/prior.h"

struct problem {
    struct train_settings settings; /* with nothing left to default but what the team decides */
    struct model model;
    struct scaling scaling;
    struct view training;
    struct view validation; /* this rank's part, which may be empty */
    bool validates;
    struct profile profile;

    /* On scaled data. Only the first layer's weights feel a factor on the features. */
    struct penalty first_penalty;
    struct penalty later_penalty;

    /* A run takes minibatch steps, or full-batch passes, or the one and then the other. */
    bool takes_steps;
    const struct solver *solver; /* NULL for no passes */

    struct open_checkpoint *resumed; /* NULL, or what the run goes on from */

    /* For this update, if the run is one, and for the next; see update/update.h. */
    struct row_counts counts;
    struct inheritance inheritance;
    struct prior prior;
    struct weight_curvature measured; /* for the solver to fill, if it can */

    bool rate_is_chosen; /* and not the user's */
    size_t chunk_rows;   /* from the model's recipe */

    /* NULL, or the preconditioner: for each feature and then the intercept, and for each weight. */
    const float *diagonal;
    float *curvature;

    struct dataset placeholder; /* counts the rows of a caller's own model */
    struct split split;
    struct pool pool;
};

/* Free the problem also after a failure. It points into itself, so it cannot be moved. */
bool drove_problem_prepare(struct problem *problem, const struct job *job, drove_error *error);
void drove_problem_free(struct problem *problem);

static inline bool has_prior(const struct problem *problem)
{
    return problem->prior.model != NULL;
}

static inline bool resumes_finish(const struct problem *problem)
{
    return problem->resumed != NULL && problem->resumed->is_of_finish;
}

static inline bool starts_with_sgd(const struct problem *problem)
{
    return problem->takes_steps && !(resumes_finish(problem) && problem->solver != NULL);
}

/* Whether all features share one scale factor, which keeps LIBSVM rows sparse. */
static inline bool has_one_factor(const struct problem *problem, const struct job *job)
{
    const struct dataset *data = problem->training.data;

    return job->settings.objective.scale == SCALE_AUTO && job->start == NULL &&
           data->rows.layout == LAYOUT_SPARSE && data->schema.source != SOURCE_TABLE &&
           problem->model.settings.kind->task != TASK_NONE;
}

static inline struct penalty penalty_of(const struct problem *problem, const struct tensor *tensor)
{
    if (tensor->role != TENSOR_WEIGHTS) {
        return (struct penalty){0};
    }
    return tensor->layer == 0 ? problem->first_penalty : problem->later_penalty;
}

/* What turns a loss on scaled targets into one in the data's units. */
static inline double loss_unit(const struct problem *problem)
{
    return drove_units(problem->model.loss, &problem->scaling).of_loss;
}

static inline struct penalty_factors penalty_factors_of(const struct problem *problem)
{
    return drove_penalty_factors(problem->model.loss, &problem->scaling);
}

#endif
