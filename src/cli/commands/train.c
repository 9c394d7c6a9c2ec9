#include "api/handles.h"
#include "cli/command.h"
#include "cli/control.h"
#include "cli/interrupt.h"
#include "cli/launch.h"
#include "cli/output/history.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "cli/output/progress.h"
#include "cli/save_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct flag flags[] = {
    {"output", "MODEL", "save the model here"},
    {"log", "FILE", "write a line of JSON for each epoch or pass"},
    {"plot", "FILE", "draw the loss against time: .png, .svg or .pdf"},
    {"control", "FILE", "re-read as the run goes: lr X, momentum B or stop"},
    {"check-gradient", NULL, "first compare the gradient with finite differences"},
    {NULL, NULL, NULL},
};

struct session {
    const struct arguments *arguments;
    drove_data *data;
    drove_trainer *trainer;
    drove_model *model;
    double gradient_difference; /* NaN unless it was checked */

    struct display display;
    struct run_log log;
    struct curves curves;
    struct control control;
};

static drove_verdict watch(void *context, drove_trainer *trainer)
{
    struct session *session = context;
    const drove_report *report = drove_trainer_report(trainer);
    drove_verdict verdict = DROVE_CONTINUE;

    if (launch_leads()) {
        show_progress(&session->display, report);
        if (drove_report_number(report, "epoch_ended") == 1) {
            log_epoch(&session->log, report);
            extend_curves(&session->curves, report);
        }
        verdict = obey_control(&session->control, trainer);
    }
    return interruption.is_requested ? DROVE_INTERRUPT : verdict;
}

static bool check_paths(const struct arguments *arguments, drove_error *error)
{
    static const char *const outputs[] = {"output", "log", "plot", "checkpoint", NULL};
    const char *plot = flag_text(arguments, "plot");

    for (size_t i = 0; outputs[i] != NULL; i++) {
        const char *path = given_text(arguments, outputs[i]);

        if (path != NULL && strcmp(path, "-") == 0) {
            return FAIL(error, DROVE_BAD_OPTION,
                        "standard output takes the result: give --%s a file", outputs[i]);
        }
    }
    return check_outputs(arguments, outputs, error) &&
           drove_ranks_agree(launch_ranks(),
                             plot == NULL || !launch_leads() || probe_plot(plot, error), error);
}

static bool check_gradient(struct session *session, drove_error *error)
{
    if (flag_text(session->arguments, "check-gradient") == NULL) {
        return true;
    }
    if (drove_trainer_check_gradient(session->trainer, session->data, &session->gradient_difference,
                                     error) != DROVE_OK) {
        return false;
    }
    print_note("the gradient agrees with finite differences, to within %.1e",
               session->gradient_difference);
    return true;
}

static bool fit(struct session *session, drove_error *error)
{
    const struct arguments *arguments = session->arguments;
    drove_options *options = arguments->options;

    options->interruption = &interruption;
    options->train.is_experiment |= session->control.path != NULL;
    if ((session->log.path != NULL &&
         drove_options_set(options, "gradient-norm", "true", error) != DROVE_OK) ||
        drove_trainer_new(&session->trainer, options, error) != DROVE_OK) {
        return false;
    }

    print_status("reading %s", arguments->operands[0]);
    if (drove_data_read(&session->data, arguments->operands[0], NULL, options, error) != DROVE_OK ||
        !check_gradient(session, error)) {
        return false;
    }

    if (flag_text(arguments, "output") == NULL) {
        print_note("the model will not be saved; -o FILE would keep it");
    }
    if (options->paths.init != NULL) {
        print_note("--init fits these rows alone; --update would keep what the model has learnt");
    }
    drove_trainer_on_progress(session->trainer, watch, session);
    return drove_trainer_fit(&session->model, session->trainer, session->data, NULL, error) ==
           DROVE_OK;
}

/* From "0,2,4". */
static json_t *json_cpus(const char *text)
{
    json_t *cpus = json_array();

    while (*text != '\0') {
        char *end = NULL;

        json_array_append_new(cpus, json_integer(strtol(text, &end, 10)));
        text = end + strspn(end, ",");
    }
    return cpus;
}

static bool print_result(const struct session *session, drove_error *error)
{
    const drove_report *report = drove_trainer_report(session->trainer);

    clear_status();
    if (!session->arguments->json) {
        show_result(report);
        return true;
    }

    json_t *result = json_report(report);

    json_object_set_new(result, "cpus", json_cpus(drove_report_text(report, "cpus")));
    json_object_set_new(result, "converged",
                        json_boolean(drove_report_number(report, "converged") == 1));
    if (!isnan(session->gradient_difference)) {
        json_object_set_new(result, "gradient_difference",
                            json_figure(session->gradient_difference));
    }
    return print_json(result, error);
}

static bool check_checkpoints(const struct session *session, drove_error *error)
{
    const char *failure =
        drove_report_text(drove_trainer_report(session->trainer), "checkpoint_error");

    return failure == NULL || FAIL(error, DROVE_SYSTEM, "%s", failure);
}

/* The model comes first, so that no other failure can lose it. */
static bool deliver(struct session *session, drove_error *error)
{
    const char *output = flag_text(session->arguments, "output");
    const char *plot = flag_text(session->arguments, "plot");

    if (output != NULL) {
        interruption.work = WORK_UNSAVED;

        const bool saved = save_model(&session->model->predictor, output, error);

        interruption.work = WORK_NOT_KEPT;
        if (!saved) {
            return false;
        }
        print_note("saved the model to %s", output);
    }
    return print_result(session, error) &&
           (plot == NULL || draw_curves(&session->curves, basename(session->arguments->operands[0]),
                                        plot, error)) &&
           close_log(&session->log, error) && check_checkpoints(session, error);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    struct session session = {
        .arguments = arguments,
        .gradient_difference = NAN,
        .log = {.path = flag_text(arguments, "log"),
                .appends = given_text(arguments, "resume") != NULL},
        .control = {.path = flag_text(arguments, "control")},
    };
    const bool done = check_paths(arguments, error) && fit(&session, error) &&
                      (!launch_leads() || deliver(&session, error));
    drove_error already_told;

    close_log(&session.log, &already_told);
    drove_model_destroy(session.model);
    drove_trainer_destroy(session.trainer);
    drove_data_destroy(session.data);
    return done;
}

const struct command train_command = {
    .name = "train",
    .operands = {"DATA"},
    .summary = "fit a model to data",
    .example = "drove train table.csv --label price -o model.drove\n"
               "drove train images.npy --labels labels.npy --model mlp --hidden 256,128",
    .description = "DATA is LIBSVM text, a table, ratings, IDX, NPY or a packed file, compressed "
                   "or not; - is standard input. What is not given is chosen from the data.",
    .use = IN_TRAIN,
    .flags = flags,
    .spans_ranks = true,
    .run = run,
};
