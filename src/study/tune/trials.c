#include "study/tune/trials.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "data/split.h"
#include "study/tune/path.h"

#include <math.h>
#include <stdatomic.h>

/* Long paths would leave the workers of a large team idle. */
#define LONGEST_PATH 8

struct fold_result {
    double loss;
    double score;
    double metric;
    size_t passes;
    bool stopped_short;
    drove_error outcome;
};

/* Task t is fold t % folds of path t / folds. */
struct queue {
    const struct validation *validation;
    const struct round *round;
    struct paths paths;
    struct fold_result *results; /* [trials x folds] */
    size_t tasks;
    bool is_shared; /* or else one task has all cores to itself */
    atomic_size_t next;
    atomic_size_t finished; /* runs */
};

/* What one run leaves for the next on its path. */
struct walk {
    struct job job;
    struct predictor last; /* unless a trial keeps it */
    double l2;             /* as it was used */
};

static struct train_settings settings_of(const struct queue *queue, const struct trial *trial)
{
    struct train_settings settings = trial->options.train;

    if (queue->is_shared) {
        settings.parallel.pinning = (struct pinning){.policy = PIN_NONE};
        settings.parallel.threads = settings.parallel.simulate ? settings.parallel.threads : 1;
    }
    return settings;
}

static void run_fold(const struct queue *queue, struct walk *walk, const struct trial *trial,
                     size_t fold, struct fold_result *result)
{
    const struct criterion *criterion = &queue->validation->criterion;
    struct job *job = &walk->job;
    struct predictor predictor = {0};
    struct report report;
    drove_error error = {0};

    /* A default that is chosen afresh after a warm start may not be the same. */
    job->settings = settings_of(queue, trial);
    if (job->start != NULL && isnan(job->settings.objective.l2)) {
        job->settings.objective.l2 = walk->l2;
    }

    if (!drove_train(job, &predictor, &report, &error) ||
        (criterion->text != NULL &&
         !drove_criterion_measure(criterion, &predictor, job, &result->metric, &error))) {
        result->outcome = error;
        drove_predictor_free(&predictor);
        return;
    }
    result->loss = report.validation_loss;
    result->score = report.validation_score;
    result->passes = report.passes;
    result->stopped_short = report.settings.stop.tolerance > 0 && !report.converged;

    struct predictor *keeper = trial->models != NULL ? &trial->models[fold] : &walk->last;

    drove_schema_free(&predictor.schema);
    drove_predictor_free(keeper);
    *keeper = predictor;
    job->start = keeper;
    walk->l2 = report.settings.objective.l2;
}

static bool select_fold(const struct validation *validation, size_t fold, struct job *job,
                        struct split *split, drove_error *error)
{
    const struct dataset *data = job->training.data;
    const struct view all = drove_view_of(data, NO_SCALING);

    if (validation->folds == 1) {
        return true;
    }
    if (!drove_split_fold(split, &all, fold, validation->folds, job->settings.steps.seed, error)) {
        return false;
    }
    job->training = (struct selection){data, split->training, split->training_count};
    job->validation = (struct selection){data, split->validation, split->validation_count};
    return true;
}

static void run_task(struct queue *queue, size_t task, bool tells)
{
    const struct validation *validation = queue->validation;
    const struct round *round = queue->round;
    const size_t fold = task % validation->folds;
    const size_t *start = &queue->paths.starts[task / validation->folds];
    struct walk walk = {.job = *validation->job};
    struct split split = {0};
    drove_error error = {0};
    bool goes_on = select_fold(validation, fold, &walk.job, &split, &error);

    walk.job.warnings = (struct warnings){0};
    walk.job.start = round->near != NULL ? &round->near->models[fold] : NULL;
    for (size_t i = start[0]; i < start[1]; i++) {
        const struct trial *trial = queue->paths.trials[i];
        struct fold_result *result =
            &queue->results[(size_t)(trial - round->trials) * validation->folds + fold];

        result->outcome = error;
        if (goes_on) {
            run_fold(queue, &walk, trial, fold, result);
        }
        if (!is_a_finding(result->outcome.status)) {
            queue->next = queue->tasks;
            goes_on = false;
        }

        queue->finished++;
        if (tells && validation->tell != NULL) {
            validation->tell(queue->finished, round->count * validation->folds);
        }
    }
    drove_predictor_free(&walk.last);
    drove_split_free(&split);
}

static void work_through(const struct member *member, void *context)
{
    struct queue *queue = context;

    for (size_t task = queue->next++; task < queue->tasks; task = queue->next++) {
        run_task(queue, task, member->index == 0);
    }
}

/* The bits of a solved model do not depend on its threads, so a lone path may use them all. */
static bool run_tasks(struct queue *queue, drove_error *error)
{
    const struct job *job = queue->validation->job;
    const struct parallel_settings *parallel = &job->settings.parallel;
    const bool chooses_team = parallel->threads == 0 || parallel->simulate;
    const struct team_job team = {
        .workers = clamp(queue->tasks, 1, chooses_team ? drove_usable_cores() : parallel->threads),
        .pinning = parallel->pinning,
        .warnings = job->warnings,
        .work = work_through,
        .context = queue,
        .stack_bytes = 4 * USUAL_STACK_BYTES, /* for a whole fit */
    };

    queue->is_shared = queue->tasks != 1 ||
                       !drove_takes_warm_start(queue->round->trials, &job->training.data->schema);
    if (queue->is_shared) {
        return drove_team_run(&team, error);
    }
    run_task(queue, 0, true);
    return true;
}

/* Welford's update; `spread` holds the sum of squared deviations until the end. */
static void add_fold(struct estimate *estimate, double value, size_t folds_so_far)
{
    const double change = value - estimate->mean;

    estimate->mean += change / (double)folds_so_far;
    estimate->spread += change * (value - estimate->mean);
}

static void finish_spread(struct estimate *estimate, size_t folds)
{
    estimate->spread = folds > 1 ? sqrt(estimate->spread / (double)(folds - 1)) : NAN;
}

static void summarise(struct trial *trial, const struct fold_result *results, size_t folds)
{
    trial->outcome.status = DROVE_OK;
    trial->loss = trial->score = trial->metric = (struct estimate){0, 0};

    for (size_t fold = 0; fold < folds && trial->outcome.status == DROVE_OK; fold++) {
        trial->outcome = results[fold].outcome;
        trial->passes += results[fold].passes;
        trial->stopped_short |= results[fold].stopped_short;
        add_fold(&trial->loss, results[fold].loss, fold + 1);
        add_fold(&trial->score, results[fold].score, fold + 1);
        add_fold(&trial->metric, results[fold].metric, fold + 1);
    }
    finish_spread(&trial->loss, folds);
    finish_spread(&trial->score, folds);
    finish_spread(&trial->metric, folds);

    if (trial->outcome.status == DROVE_OK && !isfinite(trial->loss.mean)) {
        drove_fail(&trial->outcome, DROVE_DIVERGED, "the validation loss is not finite");
    }
    if (trial->outcome.status != DROVE_OK) {
        trial->loss = trial->score = trial->metric = (struct estimate){NAN, NAN};
    }
}

static bool make_room_for_models(const struct validation *validation, const struct round *round,
                                 drove_error *error)
{
    for (size_t i = 0; round->keeps_models && i < round->count; i++) {
        struct trial *trial = &round->trials[i];

        if (drove_takes_warm_start(trial, &validation->job->training.data->schema)) {
            trial->models = drove_allocate(validation->folds, sizeof *trial->models, error);
            if (trial->models == NULL) {
                return false;
            }
            trial->model_count = validation->folds;
        }
    }
    return true;
}

void drove_drop_models(struct trial *trial)
{
    for (size_t fold = 0; fold < trial->model_count; fold++) {
        drove_predictor_free(&trial->models[fold]);
    }
    free(trial->models);
    trial->models = NULL;
    trial->model_count = 0;
}

bool drove_run_trials(const struct validation *validation, const struct round *round,
                      drove_error *error)
{
    const size_t runs = round->count * validation->folds;
    struct pool pool = {.error = error};
    struct queue queue = {.validation = validation, .round = round};

    queue.results = drove_pool_take_zeroed(&pool, runs, sizeof *queue.results);

    bool ran = queue.results != NULL && make_room_for_models(validation, round, error) &&
               drove_find_paths(&queue.paths, round->trials, round->count,
                                round->near != NULL ? 1 : LONGEST_PATH,
                                &validation->job->training.data->schema, &pool);

    queue.tasks = queue.paths.count * validation->folds;
    ran = ran && run_tasks(&queue, error);

    for (size_t run = 0; ran && run < runs; run++) {
        if (!is_a_finding(queue.results[run].outcome.status)) {
            *error = queue.results[run].outcome;
            ran = false;
        }
    }
    for (size_t i = 0; ran && i < round->count; i++) {
        summarise(&round->trials[i], queue.results + i * validation->folds, validation->folds);
    }
    drove_pool_free(&pool);
    return ran;
}
