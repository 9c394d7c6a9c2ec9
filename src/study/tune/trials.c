#include "study/tune/trials.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "data/split.h"

#include <math.h>
#include <stdatomic.h>

struct fold_result {
    double loss;
    double score;
    double metric;
    drove_error outcome;
};

/* Run r is fold r % folds of trial r / folds. */
struct queue {
    const struct validation *validation;
    const struct trial *trials;
    struct fold_result *results;
    size_t runs;
    atomic_size_t next;
    atomic_size_t finished;
};

static void run_fold(const struct validation *validation, const struct trial *trial, size_t fold,
                     struct fold_result *result)
{
    const struct dataset *data = validation->job->training.data;
    const struct view all = drove_view_of(data, NO_SCALING);
    const struct criterion *criterion = &validation->criterion;
    struct job job = *validation->job;
    struct split split = {0};
    struct predictor predictor = {0};
    struct report report;
    drove_error error = {0};
    bool ready = true;

    job.settings = trial->options.train;
    job.settings.parallel.pinning = (struct pinning){.policy = PIN_NONE};
    job.warnings = (struct warnings){0};
    if (!job.settings.parallel.simulate) {
        job.settings.parallel.threads = 1;
    }

    if (validation->folds > 1) {
        ready = drove_split_fold(&split, &all, fold, validation->folds,
                                 validation->job->settings.steps.seed, &error);
        job.training = (struct selection){data, split.training, split.training_count};
        job.validation = (struct selection){data, split.validation, split.validation_count};
    }

    if (ready && drove_train(&job, &predictor, &report, &error) &&
        (criterion->text == NULL ||
         drove_criterion_measure(criterion, &predictor, &job, &result->metric, &error))) {
        result->loss = report.validation_loss;
        result->score = report.validation_score;
    } else {
        result->outcome = error;
    }
    drove_predictor_free(&predictor);
    drove_split_free(&split);
}

static void work_through(const struct member *member, void *context)
{
    struct queue *queue = context;
    const struct validation *validation = queue->validation;

    for (size_t run = queue->next++; run < queue->runs; run = queue->next++) {
        struct fold_result *result = &queue->results[run];

        run_fold(validation, &queue->trials[run / validation->folds], run % validation->folds,
                 result);
        if (!is_a_finding(result->outcome.status)) {
            queue->next = queue->runs;
        }

        queue->finished++;
        if (member->index == 0 && validation->tell != NULL) {
            validation->tell(queue->finished, queue->runs);
        }
    }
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

bool drove_run_trials(const struct validation *validation, struct trial *trials, size_t count,
                      drove_error *error)
{
    const struct parallel_settings *parallel = &validation->job->settings.parallel;
    const bool chooses_team = parallel->threads == 0 || parallel->simulate;
    struct queue queue = {
        .validation = validation, .trials = trials, .runs = count * validation->folds};
    const struct team_job team = {
        .workers = clamp(queue.runs, 1, chooses_team ? drove_usable_cores() : parallel->threads),
        .pinning = parallel->pinning,
        .warnings = validation->job->warnings,
        .work = work_through,
        .context = &queue,
    };

    queue.results = drove_allocate(queue.runs, sizeof *queue.results, error);

    bool ran = queue.results != NULL && drove_team_run(&team, error);

    for (size_t run = 0; ran && run < queue.runs; run++) {
        if (!is_a_finding(queue.results[run].outcome.status)) {
            *error = queue.results[run].outcome;
            ran = false;
        }
    }
    for (size_t i = 0; ran && i < count; i++) {
        summarise(&trials[i], queue.results + i * validation->folds, validation->folds);
    }
    free(queue.results);
    return ran;
}
