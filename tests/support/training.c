#include "support/training.h"

#include "api/options.h"
#include "support/fake_ranks.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void assign_options(struct drove_options *options, char *text)
{
    char *rest = NULL;

    for (char *word = strtok_r(text, " ", &rest); word != NULL; word = strtok_r(NULL, " ", &rest)) {
        const struct option_spec *option = drove_option_named(word + strlen("--"));
        drove_error error;

        if (option == NULL) {
            ck_abort_msg("%s is not an option", word);
        } else if (!drove_options_assign(
                       options, option->name,
                       option->placeholder != NULL ? strtok_r(NULL, " ", &rest) : "true", &error)) {
            ck_abort_msg("%s", error.message);
        }
    }
}

struct job job_of(const struct dataset *data, const char *options, ...)
{
    struct drove_options *parsed = lasting(1, sizeof *parsed);
    char text[1024];
    va_list arguments;

    va_start(arguments, options);
    vsnprintf(text, sizeof text, options, arguments);
    va_end(arguments);

    *parsed = drove_default_options();
    parsed->train.parallel.threads = 1;
    assign_options(parsed, text);
    return (struct job){
        .settings = parsed->train,
        .training.data = data,
        .checkpoint_path = parsed->paths.checkpoint,
        .resume_path = parsed->paths.resume,
        .measures = parsed->measures,
    };
}

static void note_epoch(void *context, const struct progress *progress, struct steering *steering)
{
    struct outcome *outcome = context;

    if (progress->epoch_ended && progress->epoch <= MOST_NOTED_EPOCHS) {
        outcome->epochs[progress->epoch] = *progress;
    }
    if (outcome->observer.observe != NULL) {
        outcome->observer.observe(outcome->observer.context, progress, steering);
    }
}

const struct outcome *attempt(struct job job)
{
    struct outcome *outcome = lasting(1, sizeof *outcome);

    outcome->observer = job.observer;
    job.observer = (struct observer){note_epoch, outcome};
    job.warnings = listen_to_warnings(&outcome->warnings);
    outcome->succeeded = drove_train(&job, &outcome->predictor, &outcome->report, &outcome->error);
    return outcome;
}

const struct outcome *fit(struct job job)
{
    const struct outcome *outcome = attempt(job);

    assert_succeeds(outcome->succeeded, outcome->error);
    return outcome;
}

const struct outcome *assert_refused(struct job job, drove_status status, const char *part)
{
    const struct outcome *outcome = attempt(job);

    ck_assert_msg(!outcome->succeeded, "trained in spite of \"%s\"", part);
    assert_contains(outcome->error.message, part);
    ck_assert_int_eq(outcome->error.status, status);
    ck_assert_ptr_null(parameters_of(outcome));
    return outcome;
}

struct cluster {
    const struct job *jobs;
    const struct outcome **outcomes;
};

static void attempt_on_rank(const struct ranks *ranks, void *context)
{
    const struct cluster *cluster = context;
    struct job job = cluster->jobs[ranks->index];

    job.ranks = ranks;
    cluster->outcomes[ranks->index] = attempt(job);
}

const struct outcome **attempt_on_ranks(size_t count, const struct job *jobs)
{
    struct cluster cluster = {jobs, lasting(count, sizeof(const struct outcome *))};

    run_on_ranks(count, attempt_on_rank, &cluster);
    return cluster.outcomes;
}

const struct outcome *fit_on_ranks(size_t count, const struct job *jobs)
{
    const struct outcome **outcomes = attempt_on_ranks(count, jobs);

    for (size_t i = 0; i < count; i++) {
        assert_succeeds(outcomes[i]->succeeded, outcomes[i]->error);
        assert_same_bits(outcomes[0], outcomes[i], "between ranks");
        ck_assert_double_eq(outcomes[i]->report.objective, outcomes[0]->report.objective);
    }
    return outcomes[0];
}

void interrupt_after_an_epoch(void *context, const struct progress *progress,
                              struct steering *steering)
{
    (void)context;
    steering->verdict = progress->epoch_ended ? INTERRUPT : GO_ON;
}

const struct outcome *fit_in_pieces(struct job job)
{
    job.checkpoint_path = RUN_CHECKPOINT;
    job.observer.observe = interrupt_after_an_epoch;
    for (size_t piece = 0;; piece++) {
        job.settings.parallel.threads = job.ranks == NULL ? 1 + piece % 3 : 1;

        const struct outcome *outcome = attempt(job);

        if (outcome->succeeded) {
            ck_assert_uint_ge(piece, outcome->report.passes);
            return outcome;
        }
        assert_contains(outcome->error.message, "--resume " RUN_CHECKPOINT);
        job.resume_path = RUN_CHECKPOINT;
    }
}

static double bowl_gradient(void *context, const float *weights, const uint32_t *rows, size_t count,
                            float *sums)
{
    const struct bowl *bowl = context;
    const size_t size = bowl->model.parameters;
    double loss = 0;

    for (size_t i = 0; i < count; i++) {
        const float *centre = bowl->centres->rows.values + rows[i] * size;

        atomic_fetch_add_explicit(&bowl->visits[rows[i]], 1, memory_order_relaxed);
        for (size_t j = 0; j < size; j++) {
            const double offset = (double)weights[j] - centre[j];

            sums[j] += (float)(bowl->curvatures[j] * offset);
            loss += bowl->curvatures[j] * offset * offset / 2;
        }
    }
    return loss;
}

struct bowl *bowl_of(const struct dataset *centres)
{
    const size_t size = centres->schema.features;
    struct bowl *bowl = lasting(1, sizeof *bowl);

    *bowl = (struct bowl){
        .model = {size, centres->rows.count, NULL, bowl_gradient, bowl},
        .centres = centres,
        .curvatures = lasting(size, sizeof *bowl->curvatures),
        .visits = lasting(centres->rows.count, sizeof *bowl->visits),
    };
    for (size_t j = 0; j < size; j++) {
        bowl->curvatures[j] = 1;
    }
    return bowl;
}

struct job in_bowl(const struct bowl *bowl, struct job job)
{
    job.training.data = NULL;
    job.custom = &bowl->model;
    return job;
}

double *linear_weights(const struct outcome *outcome)
{
    const struct model *model = &outcome->predictor.model;
    const struct tensor *tensor = drove_model_tensor(model, "weights");
    const size_t count = tensor->rows * model->outputs;
    double *weights = lasting(count + model->outputs, sizeof *weights);

    for (size_t j = 0; j < count; j++) {
        weights[j] = model->parameters[tensor->offset + j];
    }
    for (size_t k = 0; k < model->outputs; k++) {
        weights[count + k] = model->parameters[drove_model_tensor(model, "bias")->offset + k];
    }
    return weights;
}

double distance_between(const struct outcome *a, const struct outcome *b)
{
    double largest = 0;

    ck_assert_uint_eq(a->predictor.model.size, b->predictor.model.size);
    for (size_t i = 0; i < a->predictor.model.size; i++) {
        const double distance = fabs((double)parameters_of(a)[i] - parameters_of(b)[i]);

        largest = isnan(distance) ? INFINITY : fmax(largest, distance);
    }
    return largest;
}

void assert_same_bits(const struct outcome *a, const struct outcome *b, const char *what)
{
    const double distance = distance_between(a, b);
    const size_t bytes = a->predictor.model.size * sizeof(float);

    ck_assert_msg(
        memcmp((const void *)parameters_of(a), (const void *)parameters_of(b), bytes) == 0,
        "%s: the models of %zu and %zu threads differ by %g", what,
        a->report.settings.parallel.threads, b->report.settings.parallel.threads, distance);
}

/* Check writes to a file at each assertion that holds, which is too slow for a loop. */
void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance)) {
        ck_abort_msg("%s:%d: %s is %.9g, not within %.3g of %.9g", file, line, what, actual,
                     tolerance, expected);
    }
}
