#include "train/plan/problem.h"

#include "data/weighting.h"
#include "machine/cpus.h"
#include "machine/memory_limit.h"
#include "models/pass.h"
#include "train/plan/data_checks.h"
#include "train/plan/defaults.h"
#include "train/plan/finishing.h"
#include "train/plan/refusals.h"

#include <math.h>
#include <string.h>

/* Every rank was given all of these rows, so each keeps every n-th of them. */
static bool take_shard(struct view *view, const struct ranks *ranks, struct pool *pool)
{
    const struct shard shard = {rank_index(ranks), rank_count(ranks)};
    const size_t count = shard_size(shard, view->count);
    uint32_t *rows = drove_pool_take(pool, count, sizeof *rows);

    for (size_t i = 0; rows != NULL && i < count; i++) {
        rows[i] = view_row(view, i * shard.count + shard.index);
    }
    view->subset = rows;
    view->count = count;
    return ranks_agree(ranks, rows != NULL, pool->error);
}

static bool select_rows(struct view *view, const struct selection *selection,
                        const struct ranks *ranks, struct pool *pool)
{
    *view = drove_view_of(selection->data, NO_SCALING);
    if (selection->rows != NULL) {
        view->subset = selection->rows;
        view->count = selection->count;
    }
    return rank_count(ranks) == 1 || selection->data->sharded || take_shard(view, ranks, pool);
}

/* For the passes over the rows that come before training. 0 stands for all usable cores. */
static size_t setup_threads(const struct job *job)
{
    const struct parallel_settings *parallel = &job->settings.parallel;

    if (parallel->threads > 0 && !parallel->simulate) {
        return parallel->threads;
    }
    if (rank_count(job->ranks) == 1) {
        return 0;
    }
    return larger(drove_usable_cores() / larger(job->ranks->count_on_host, 1), 1);
}

static bool hold_out(struct problem *problem, const struct job *job, drove_error *error)
{
    const struct train_settings *settings = &problem->settings;
    struct split *split = &problem->split;

    if (!drove_split_holdout(split, &problem->training, settings->stop.holdout,
                             settings->steps.seed, setup_threads(job), job->ranks, error)) {
        return false;
    }
    problem->validation = problem->training;
    problem->validation.subset = split->validation;
    problem->validation.count = split->validation_count;
    problem->training.subset = split->training;
    problem->training.count = split->training_count;
    return true;
}

static bool require_rows(const struct view *view, const char *purpose, const struct job *job,
                         drove_error *error)
{
    int64_t rows = (int64_t)view->count;

    sum_over_ranks(job->ranks, &rows, 1, SUM_INT64S);
    if (rows == 0 && job->settings.stop.holdout > 0) {
        return FAIL(error, DROVE_BAD_OPTION, "--holdout %g leaves no rows to %s on",
                    job->settings.stop.holdout, purpose);
    }
    return rows > 0 || FAIL(error, DROVE_BAD_INPUT, "there are no rows to %s on", purpose);
}

static bool choose_rows(struct problem *problem, const struct job *job, drove_error *error)
{
    struct selection training = job->training;
    const bool is_given = job->validation.data != NULL;

    if (job->custom != NULL) {
        problem->placeholder.schema = (struct schema){.source = SOURCE_GRID, .task = TASK_NONE};
        problem->placeholder.rows =
            (struct rows){.layout = LAYOUT_DENSE, .count = job->custom->rows};
        training = (struct selection){.data = &problem->placeholder};
    }

    problem->validates = is_given || job->settings.stop.holdout > 0;
    if (!select_rows(&problem->training, &training, job->ranks, &problem->pool)) {
        return false;
    }
    if (problem->validates &&
        !(is_given ? select_rows(&problem->validation, &job->validation, job->ranks, &problem->pool)
                   : hold_out(problem, job, error))) {
        return false;
    }
    return require_rows(&problem->training, "train", job, error) &&
           (!problem->validates || require_rows(&problem->validation, "validate", job, error));
}

/* Dropout is a way to train, and no part of the model that a run starts from. */
static struct model_settings shape_of(const struct job *job)
{
    struct model_settings shape =
        job->start != NULL ? job->start->model.settings : job->settings.model;

    shape.dropout = job->settings.model.dropout;
    return shape;
}

static bool create_model(struct problem *problem, const struct job *job, drove_error *error)
{
    struct model *model = &problem->model;
    const struct model_settings shape = shape_of(job);
    const bool created =
        job->custom != NULL
            ? drove_model_create_custom(model, job->custom, error)
            : drove_model_create(model, &shape, &problem->training.data->schema, error);

    problem->settings.model = model->settings;

    /* Training works on a copy. A model too large for that is refused before it is filled. */
    return ranks_agree(job->ranks,
                       created && drove_memory_require(2.0 * (double)model->size * sizeof(float),
                                                       "the model and its working copy", error),
                       error);
}

static bool find_scaling(struct problem *problem, const struct job *job, drove_error *error)
{
    const struct schema *schema = &problem->training.data->schema;
    const struct loss *loss = problem->model.loss;
    enum scale_method method = problem->settings.objective.scale;

    if (job->update != NULL) {
        return drove_inherit_scaling(&problem->scaling, job->update, &problem->training,
                                     setup_threads(job), job->ranks, error);
    }
    if (job->start != NULL) {
        return ranks_agree(
            job->ranks,
            drove_scaling_copy(&problem->scaling, &job->start->scaling, schema->features, error),
            error);
    }

    /* A model with no target studies the features' sizes, so they are left as they are. A table's
     * columns are still scaled, since each has units of its own. */
    if (method == SCALE_AUTO && problem->model.settings.kind->task == TASK_NONE &&
        schema->source != SOURCE_TABLE) {
        method = SCALE_NONE;
    }
    if (!drove_scaling_fit(&problem->scaling, method, &problem->training, setup_threads(job),
                           job->ranks, error)) {
        return false;
    }
    if (problem->model.settings.kind->task == TASK_NONE) {
        problem->scaling.target_shift = 0;
        problem->scaling.target_scale = 1;
    } else if (method != SCALE_NONE && loss->scale_targets != NULL) {
        loss->scale_targets(&problem->scaling, &problem->training, job->ranks);
    }
    return true;
}

static bool study_rows(struct problem *problem, const struct job *job, drove_error *error)
{
    const bool is_whole = job->training.rows == NULL && job->settings.stop.holdout == 0;

    if (!find_scaling(problem, job, error)) {
        return false;
    }
    problem->training.scaling = problem->validation.scaling = problem->scaling;

    if (!drove_weigh_rows(&problem->training, problem->settings.objective.balance_classes,
                          job->ranks, &problem->pool)) {
        return false;
    }
    problem->validation.class_weights = problem->training.class_weights;

    if (!drove_profile(&problem->profile, &problem->training, is_whole, setup_threads(job),
                       job->ranks, &problem->pool)) {
        return false;
    }
    drove_check_data(problem, job);
    return true;
}

static bool extend_rows(struct problem *problem, const struct job *job, drove_error *error)
{
    const struct model_kind *kind = problem->model.settings.kind;

    if (kind->extend_rows == NULL) {
        return true;
    }

    const bool extended = kind->extend_rows(&problem->training, &problem->profile, &problem->pool);

    problem->validation.negatives = problem->training.negatives;
    return ranks_agree(job->ranks, extended, error);
}

/* No step reaches a feature or an id that no training row holds, as when all of its rows are held
 * out. Its random start is cleared, so that it counts for nothing, like one never seen. */
static void clear_absent_features(struct problem *problem)
{
    struct model *model = &problem->model;
    const struct tensor *embedding = feature_tensor(model);

    for (size_t j = 0; has_embedding(model, &problem->training) && j < embedding->rows; j++) {
        if (problem->profile.frequencies[j] == 0) {
            memset(model->parameters + embedding->offset + j * embedding->width, 0,
                   embedding->width * sizeof(float));
        }
    }
}

static bool leaves_start_to_solver(const struct problem *problem)
{
    return !problem->takes_steps && problem->solver->finds_own_start;
}

static bool start_model(struct problem *problem, const struct job *job, drove_error *error)
{
    struct model *model = &problem->model;
    const struct model_kind *kind = model->settings.kind;

    if (job->start != NULL && job->update == NULL) {
        memcpy(model->parameters, job->start->model.parameters, model->size * sizeof(float));
        return true;
    }
    if (kind->start == NULL || leaves_start_to_solver(problem)) {
        return true;
    }

    const struct start_query query = {&problem->training, &problem->profile, job->ranks,
                                      problem->settings.steps.seed, setup_threads(job)};

    if (!ranks_agree(job->ranks, kind->start(model, &query, error), error)) {
        return false;
    }
    clear_absent_features(problem);
    return true;
}

static bool inherit(struct problem *problem, const struct job *job, drove_error *error)
{
    const struct predictor *old = job->update != NULL ? job->update->old : NULL;
    double *l2 = &problem->settings.objective.l2;

    problem->counts = drove_count_rows(old, &problem->training, problem->profile.rows, !isnan(*l2),
                                       &job->warnings);
    if (old == NULL) {
        return true;
    }
    if (isnan(*l2)) {
        *l2 = drove_l2_of_all_rows(old, &problem->counts);
    }
    return ranks_agree(
        job->ranks,
        drove_inherit_weights(&problem->inheritance, &problem->model, job->update, &problem->pool),
        error);
}

/* A solver that can measure the curvature can also be given a prior. */
static bool take_evidence_room(struct problem *problem, const struct job *job, drove_error *error)
{
    if (problem->solver == NULL || problem->solver->measure_curvature == NULL) {
        return true;
    }
    problem->measured = take_curvature(&problem->model, &problem->pool);
    if (job->update != NULL) {
        drove_prior_take(&problem->prior, &problem->model, &problem->inheritance, &problem->counts,
                         problem->settings.objective.l2, &problem->pool);
    }
    return ranks_agree(job->ranks, !problem->pool.failed, error);
}

/* Only the first rank reads the file. */
static bool open_checkpoint(struct problem *problem, const struct job *job, drove_error *error)
{
    if (job->resume_path == NULL) {
        return true;
    }

    struct open_checkpoint *resumed = drove_pool_take_zeroed(&problem->pool, 1, sizeof *resumed);
    const bool is_open =
        resumed != NULL &&
        (rank_index(job->ranks) > 0 || drove_checkpoint_open(resumed, job->resume_path, error));

    problem->resumed = resumed;
    if (!ranks_agree(job->ranks, is_open, error) || resumed == NULL) {
        return false;
    }

    int64_t is_of_finish = resumed->is_of_finish;

    sum_over_ranks(job->ranks, &is_of_finish, 1, SUM_INT64S);
    resumed->is_of_finish = is_of_finish > 0;
    return true;
}

/* Without the memory for its solver a run falls back on SGD, which needs a start. */
static bool settle_finish(struct problem *problem, const struct job *job, drove_error *error)
{
    const bool has_start = !leaves_start_to_solver(problem);

    return drove_settle_finish(problem, job, error) &&
           (has_start || start_model(problem, job, error));
}

bool drove_problem_prepare(struct problem *problem, const struct job *job, drove_error *error)
{
    *problem = (struct problem){.settings = job->settings, .pool.error = error};
    if (job->update != NULL) {
        drove_inherit_objective(&problem->settings.objective, job->update->old);
    }

    return choose_rows(problem, job, error) && create_model(problem, job, error) &&
           drove_check_combinations(problem, job, error) && open_checkpoint(problem, job, error) &&
           drove_choose_solver(problem, job, error) && study_rows(problem, job, error) &&
           extend_rows(problem, job, error) && start_model(problem, job, error) &&
           inherit(problem, job, error) && settle_finish(problem, job, error) &&
           take_evidence_room(problem, job, error) && drove_choose_defaults(problem, job, error);
}

void drove_problem_free(struct problem *problem)
{
    if (problem->resumed != NULL) {
        drove_checkpoint_close(problem->resumed);
    }
    drove_model_free(&problem->model);
    drove_scaling_free(&problem->scaling);
    drove_split_free(&problem->split);
    drove_pool_free(&problem->pool);
}
