#include "study/tune/tune.h"
#include "base/sizes.h"
#include "cli/commands/studies.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "cli/save_model.h"

#include <math.h>
#include <string.h>

#define DEFAULT_FOLDS 5
#define MAX_FOLDS 1000

static const struct flag flags[] = {
    {"output", "MODEL", "train the best settings on all rows, and save that model"},
    {"folds", "K", "parts that take turns as validation rows (default: 5)"},
    {"trials", "N", "draw N settings at random; a list of two real numbers is then a range"},
    {"metric", "NAME", "select on this metric of eval, or on one class's, as in recall:fraud"},
    {NULL, NULL, NULL},
};

/* NULL where there are no targets. */
static const char *score_name(const struct search *search)
{
    const enum task task = search->validation.job->training.data->schema.task;

    if (task == TASK_NONE) {
        return NULL;
    }
    return task == TASK_CLASSIFY ? "accuracy" : "rmse";
}

static json_t *json_searched(const struct tuning *tuning, const struct trial *trial)
{
    json_t *values = json_object();

    for (size_t i = 0; i < tuning->searched_count; i++) {
        const char *name = tuning->searched[i];

        json_object_set_new(values, name, json_option(drove_options_given(&trial->options, name)));
    }
    return values;
}

static void set_estimate(json_t *row, const char *name, struct estimate estimate)
{
    char spread_name[32];

    snprintf(spread_name, sizeof spread_name, "%s_spread", name);
    json_object_set_new(row, name, json_figure(estimate.mean));
    json_object_set_new(row, spread_name, json_figure(estimate.spread));
}

static json_t *json_trials(const struct search *search, const struct tuning *tuning)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < tuning->count; i++) {
        const struct trial *trial = &tuning->trials[i];
        json_t *row = json_pack("{so ss}", "options", json_searched(tuning, trial), "status",
                                outcome_name(&trial->outcome));

        set_estimate(row, "loss", trial->loss);
        if (score_name(search) != NULL) {
            set_estimate(row, score_name(search), trial->score);
        }
        if (search->validation.criterion.text != NULL) {
            set_estimate(row, "metric", trial->metric);
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

static const char *selected_by(const struct search *search, const struct tuning *tuning)
{
    if (search->validation.criterion.text != NULL) {
        return search->validation.criterion.text;
    }
    return tuning->by_score ? score_name(search) : "validation loss";
}

static void print_trials(const struct search *search, const struct tuning *tuning, json_t *rows)
{
    const char *metric = search->validation.criterion.text;
    const struct table_column results[] = {
        {"loss", "validation loss", AS_LOSS},
        {"loss_spread", "spread", AS_FIGURE},
        {"accuracy", "accuracy", AS_LOSS},
        {"accuracy_spread", "spread", AS_FIGURE},
        {"rmse", "rmse", AS_LOSS},
        {"rmse_spread", "spread", AS_FIGURE},
        {"metric", metric, AS_LOSS},
        {"metric_spread", "spread", AS_FIGURE},
        {"note", "", AS_TEXT},
    };
    struct table_column columns[MAX_OPTIONS + COUNT_OF(results)];
    const struct drove_options *best = &tuning->trials[tuning->best].options;

    for (size_t i = 0; i < tuning->searched_count; i++) {
        columns[i] = (struct table_column){tuning->searched[i], tuning->searched[i], AS_TEXT};
    }
    memcpy(columns + tuning->searched_count, results, sizeof results);

    for (size_t i = 0; i < tuning->count; i++) {
        const drove_error *outcome = &tuning->trials[i].outcome;
        const char *note = outcome->status != DROVE_OK ? outcome_name(outcome) : NULL;
        json_t *row = json_array_get(rows, i);

        json_object_update(row, json_object_get(row, "options"));
        json_object_set_new(row, "note", json_text(i == tuning->best ? "best" : note));
    }
    print_table(columns, tuning->searched_count + COUNT_OF(results), rows);

    printf("\nbest by %s:", selected_by(search, tuning));
    for (size_t i = 0; i < tuning->searched_count; i++) {
        printf(" --%s %s", tuning->searched[i], drove_options_given(best, tuning->searched[i]));
    }
    putchar('\n');
}

static bool report(const struct arguments *arguments, const struct search *search,
                   const struct tuning *tuning, drove_error *error)
{
    json_t *rows = json_trials(search, tuning);

    if (arguments->json) {
        return print_json(json_pack("{so sI sI so}", "best",
                                    json_searched(tuning, &tuning->trials[tuning->best]),
                                    "best_trial", (json_int_t)tuning->best, "folds",
                                    (json_int_t)search->validation.folds, "trials", rows),
                          error);
    }
    print_trials(search, tuning, rows);
    json_decref(rows);
    return true;
}

static void explain_refusals(const struct tuning *tuning)
{
    const char *last = "";

    for (size_t i = 0; i < tuning->count; i++) {
        const drove_error *outcome = &tuning->trials[i].outcome;

        if (outcome->status == DROVE_BAD_OPTION && strcmp(outcome->message, last) != 0) {
            last = outcome->message;
            print_warning("trial %zu was refused: %s", i + 1, last);
        }
    }
}

static void warn_of_unfinished_trials(const struct tuning *tuning)
{
    size_t count = 0;

    for (size_t i = 0; i < tuning->count; i++) {
        count += tuning->trials[i].stopped_short;
    }
    if (count > 0) {
        print_warning("%zu of %zu trials stopped short of the tolerance%s, so their scores may "
                      "differ from the optimum's",
                      count, tuning->count,
                      tuning->trials[tuning->best].stopped_short ? ", the best among them" : "");
    }
}

static bool refit(const struct search *search, const struct tuning *tuning, const char *path,
                  drove_error *error)
{
    struct predictor predictor = {0};
    const bool saved =
        drove_refit(search, tuning, &predictor, error) && save_model(&predictor, path, error);

    drove_predictor_free(&predictor);
    if (saved) {
        print_note("trained the best settings again, and saved the model to %s", path);
    }
    return saved;
}

static bool read_search(const struct arguments *arguments, struct search *search,
                        drove_error *error)
{
    const struct drove_options *options = arguments->options;
    const char *output = flag_text(arguments, "output");
    const bool validates_once = options->paths.validate != NULL || options->train.stop.holdout > 0;

    *search = (struct search){
        .options = options,
        .validation = {.folds = validates_once ? 1 : DEFAULT_FOLDS, .tell = tell_runs},
        .grid = grid_of_lists(arguments, 2),
    };
    if (validates_once && flag_text(arguments, "folds") != NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "validate on one thing: --folds, --validate or --holdout");
    }
    if (!validates_once && list_named(arguments, "patience") != NULL) {
        return FAIL(
            error, DROVE_BAD_OPTION,
            "--patience needs --validate or --holdout; with folds, search --epochs instead");
    }
    if (output != NULL && strcmp(output, "-") == 0) {
        return FAIL(error, DROVE_BAD_OPTION, "standard output takes the results: give -o a file");
    }
    return flag_count(arguments, "folds", 2, MAX_FOLDS, &search->validation.folds, error) &&
           flag_count(arguments, "trials", 1, MAX_COMBINATIONS, &search->random_trials, error) &&
           check_outputs(arguments, (const char *const[]){"output", NULL}, error);
}

static bool read_criterion(const struct arguments *arguments, struct validation *validation,
                           drove_error *error)
{
    const char *metric = flag_text(arguments, "metric");

    return metric == NULL || drove_criterion_parse(&validation->criterion, metric,
                                                   &validation->job->training.data->schema, error);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const char *output = flag_text(arguments, "output");
    struct subject subject = {0};
    struct search search;
    struct tuning tuning = {0};
    bool done = read_search(arguments, &search, error) && load_subject(&subject, arguments, error);

    search.validation.job = &subject.inputs.job;
    done = done && read_criterion(arguments, &search.validation, error) &&
           drove_tune(&search, &tuning, error);
    clear_status();

    /* The results come first, so that a failure to refit does not lose them. */
    if (done) {
        explain_refusals(&tuning);
        warn_of_unfinished_trials(&tuning);
        done = report(arguments, &search, &tuning, error) &&
               (output == NULL || refit(&search, &tuning, output, error));
    }
    drove_tuning_free(&tuning);
    free_subject(&subject);
    return done;
}

const struct command tune_command = {
    .name = "tune",
    .operands = {"DATA"},
    .summary = "search options by cross-validation, and train the best",
    .example =
        "drove tune train.svm -o best.drove\n"
        "drove tune train.svm --l2 1e-5,1e-4,1e-3 --batch 8,64 --folds 3\n"
        "drove tune table.csv --model mlp --hidden 64 --hidden 64,32 --lr 0.01,1 --trials 20",
    .description = "Tries every combination of the options that are given as lists, and with no "
                   "lists searches --l2. Repeat --hidden to list several networks. The trials "
                   "share the cores, and the result is the same on any number of them.",
    .use = IN_TUNE,
    .flags = flags,
    .run = run,
};
