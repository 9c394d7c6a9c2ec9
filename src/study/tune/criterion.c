#include "study/tune/criterion.h"

#include "api/evaluate.h"
#include "data/split.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct choice {
    const char *name;
    enum task task; /* TASK_AUTO for any */
    bool is_gain;
    bool needs_two_classes;
    bool exists_by_class;
};

static const struct choice choices[] = {
    {"loss", TASK_AUTO, .is_gain = false},
    {"accuracy", TASK_CLASSIFY, .is_gain = true},
    {"auc", TASK_CLASSIFY, .is_gain = true, .needs_two_classes = true},
    {"average_precision", TASK_CLASSIFY, .is_gain = true, .needs_two_classes = true},
    {"precision", TASK_CLASSIFY, .is_gain = true, .exists_by_class = true},
    {"recall", TASK_CLASSIFY, .is_gain = true, .exists_by_class = true},
    {"f1", TASK_CLASSIFY, .is_gain = true, .exists_by_class = true},
    {"calibration_error", TASK_CLASSIFY, .is_gain = false},
    {"rmse", TASK_REGRESS, .is_gain = false},
    {"r2", TASK_REGRESS, .is_gain = true},
    {"mae", TASK_REGRESS, .is_gain = false},
    {"explained_variance", TASK_NONE, .is_gain = true},
};

static bool suits(const struct choice *choice, const struct schema *schema)
{
    return (choice->task == TASK_AUTO || choice->task == schema->task) &&
           (!choice->needs_two_classes || schema->classes.count == 2) &&
           (choice->task != TASK_NONE || !is_implicit_feedback(schema));
}

/* Options are spelled with hyphens, so a hyphen stands for an underscore here. */
static bool is_named(const struct choice *choice, const char *text, size_t length)
{
    bool same = strlen(choice->name) == length;

    for (size_t i = 0; same && i < length; i++) {
        same = choice->name[i] == (text[i] == '-' ? '_' : text[i]);
    }
    return same;
}

static bool refuse_name(const char *text, const struct schema *schema, drove_error *error)
{
    char names[200] = "";
    size_t used = 0;

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (suits(&choices[i], schema)) {
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s",
                                     used > 0 ? ", " : "", choices[i].name);
        }
    }
    return FAIL(error, DROVE_BAD_OPTION, "--metric %.60s: for this data, choose from %s", text,
                names);
}

static bool find_class(struct criterion *criterion, const struct choice *choice, const char *label,
                       const struct schema *schema, drove_error *error)
{
    if (!choice->exists_by_class) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--metric %.60s: only precision, recall and f1 take a class", criterion->text);
    }

    criterion->class = drove_names_find(&schema->classes, label, strlen(label));
    return criterion->class != NO_NAME ||
           FAIL(error, DROVE_BAD_OPTION,
                "--metric %.60s: the data has no such class; its first is \"%.60s\"",
                criterion->text, name_at(&schema->classes, 0));
}

bool drove_criterion_parse(struct criterion *criterion, const char *text,
                           const struct schema *schema, drove_error *error)
{
    const size_t length = strcspn(text, ":");

    for (const struct choice *choice = choices; choice < choices + COUNT_OF(choices); choice++) {
        if (is_named(choice, text, length) && suits(choice, schema)) {
            *criterion = (struct criterion){text, choice->name, NO_CLASS, choice->is_gain};
            return text[length] == '\0' ||
                   find_class(criterion, choice, text + length + 1, schema, error);
        }
    }
    return refuse_name(text, schema, error);
}

/* NaN if the model has no such metric. */
static double pick(const struct criterion *criterion, struct metrics *metrics)
{
    if (criterion->class != NO_CLASS) {
        const struct class_figures figures =
            drove_class_figures(metrics->confusion.tallies[criterion->class]);

        if (strcmp(criterion->name, "f1") == 0) {
            return figures.f1;
        }
        return strcmp(criterion->name, "recall") == 0 ? figures.recall : figures.precision;
    }

    struct metric results[MAX_METRICS];
    const size_t count = drove_metrics_finish(metrics, results);

    for (size_t i = 0; i < count; i++) {
        if (strcmp(results[i].name, criterion->name) == 0) {
            return results[i].value;
        }
    }
    return NAN;
}

/* A holdout is a pure function of the rows and the seed, so these are the trainer's own. */
static bool find_validation_rows(struct selection *rows, struct split *holdout,
                                 const struct job *job, drove_error *error)
{
    const struct view all = drove_view_of(job->training.data, NO_SCALING);

    *rows = job->validation;
    if (rows->data != NULL) {
        return true;
    }
    if (!drove_split_holdout(holdout, &all, job->settings.stop.holdout, job->settings.steps.seed, 0,
                             NULL, error)) {
        return false;
    }
    *rows = (struct selection){all.data, holdout->validation, holdout->validation_count};
    return true;
}

bool drove_criterion_measure(const struct criterion *criterion, const struct predictor *predictor,
                             const struct job *job, double *value, drove_error *error)
{
    struct drove_options options = drove_default_options();
    struct split holdout = {0};
    struct metrics metrics = {0};
    struct selection rows;

    options.train.parallel.kernels = job->settings.parallel.kernels;
    options.train.parallel.threads = 1;

    const bool measured = find_validation_rows(&rows, &holdout, job, error) &&
                          drove_metrics_start(&metrics, predictor, error) &&
                          drove_measure_rows(&metrics, &rows, &options, error);

    *value = measured ? pick(criterion, &metrics) : NAN;
    drove_metrics_free(&metrics);
    drove_split_free(&holdout);
    return measured &&
           (!isnan(*value) || FAIL(error, DROVE_BAD_OPTION,
                                   "%s is undefined for this %s model on its validation rows",
                                   criterion->name, predictor->model.settings.kind->name));
}
