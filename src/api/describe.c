#include "api/describe.h"

#include "base/sizes.h"
#include "train/modes/mode.h"
#include "train/options/choices.h"

#include <stdio.h>

static size_t rows_of(const struct job *job)
{
    if (job->custom != NULL) {
        return job->custom->rows;
    }

    int64_t rows = (int64_t)job->training.count;

    if (job->training.data->sharded) {
        sum_over_ranks(job->ranks, &rows, 1, SUM_INT64S);
    }
    return (size_t)rows;
}

static void start_report(struct description *description, size_t rows)
{
    const struct job *job = description->job;
    drove_report *report = &description->report;

    report->count = 0;
    drove_report_add_number(report, "rows", (double)rows);
    if (job->custom == NULL) {
        drove_report_add_number(report, "features", (double)job->training.data->schema.features);
    }
    if (job->custom == NULL && job->training.data->schema.task == TASK_CLASSIFY) {
        drove_report_add_number(report, "classes",
                                (double)job->training.data->schema.classes.count);
    }
    drove_report_add_number(report, "ranks", (double)rank_count(job->ranks));
    drove_report_add_number(report, "load_seconds", description->load_seconds);
}

void drove_describe_loss(drove_report *report, const struct model_settings *model)
{
    if (model->loss != NULL) {
        drove_report_add_text(report, "loss_function", model->loss->name);
    }
    if (model->quantile > 0) {
        drove_report_add_number(report, "quantile", model->quantile);
    }
}

static void add_model(struct description *description, const struct model_settings *model)
{
    char *text = description->hidden;
    size_t used = 0;

    drove_report_add_text(&description->report, "model", model->kind->name);
    for (size_t i = 0; i < model->hidden.count; i++) {
        used += (size_t)snprintf(text + used, sizeof description->hidden - used, "%s%zu",
                                 i > 0 ? "," : "", model->hidden.widths[i]);
    }
    if (model->hidden.count > 0) {
        drove_report_add_text(&description->report, "hidden", text);
    }
    drove_describe_loss(&description->report, model);
    if (model->rank > 0) {
        drove_report_add_number(&description->report, "rank", (double)model->rank);
    }
}

static void add_settings(struct description *description, const struct train_settings *settings)
{
    const struct step_settings *steps = &settings->steps;
    const struct parallel_settings *parallel = &settings->parallel;
    const size_t batch = steps->batch == BATCH_ALL ? description->rows : steps->batch;
    drove_report *report = &description->report;

    add_model(description, &settings->model);
    drove_report_add_text(report, "optimizer", steps->optimizer->name);
    drove_report_add_number(report, "lr", steps->rate);
    drove_report_add_text(report, "schedule", steps->schedule->name);
    drove_report_add_number(report, "batch", (double)batch);
    drove_report_add_number(report, "l2", settings->objective.l2);
    drove_report_add_number(report, "l1", settings->objective.l1);
    if (settings->stop.tolerance > 0) {
        drove_report_add_number(report, "tolerance", settings->stop.tolerance);
    }

    drove_report_add_text(report, "mode", parallel->mode->name);
    if (!is_asynchronous(parallel->mode)) {
        drove_report_add_text(report, "reduce", drove_reduction_names(parallel->reduction));
    }
    drove_report_add_number(report, "threads", (double)parallel->threads);
    drove_report_add_text(report, "precision", precision_asked(settings)->name);
    drove_report_add_text(report, "isa", parallel->kernels->name);
}

static void add_validation(struct description *description, double loss, double score)
{
    const struct dataset *data = description->job->training.data;
    const bool classifies = data != NULL && data->schema.task == TASK_CLASSIFY;

    drove_report_add_measured(&description->report, "validation_loss", loss);
    drove_report_add_measured(&description->report,
                              classifies ? "validation_accuracy" : "validation_rmse", score);
}

void drove_describe_input(struct description *description, const struct job *job,
                          double load_seconds)
{
    description->job = job;
    description->rows = rows_of(job);
    description->load_seconds = load_seconds;
    description->timed_epochs = 0;
    description->seconds_per_example = 0;

    start_report(description, description->rows);
    drove_report_add_number(&description->report, "epoch", 0);
    drove_report_add_number(&description->report, "epoch_ended", 0);
    drove_report_add_number(&description->report, "fraction", 0);
}

void drove_describe_progress(struct description *description, const struct progress *progress)
{
    const struct stop_settings *stop = &progress->settings->stop;
    drove_report *report = &description->report;

    start_report(description, description->rows);
    add_settings(description, progress->settings);
    drove_report_add_number(report, "epochs",
                            (double)(stop->epochs + (progress->pass > 0 ? stop->passes : 0)));
    drove_report_add_number(report, "epoch", (double)progress->epoch);
    if (progress->pass > 0) {
        drove_report_add_number(report, "pass", (double)progress->pass);
    }
    drove_report_add_number(report, "epoch_ended", progress->epoch_ended);
    drove_report_add_number(report, "fraction", progress->fraction);
    drove_report_add_number(report, "seconds", progress->seconds);
    drove_report_add_number(report, "rate", progress->rate);
    if (progress->pass == 0 && progress->settings->steps.optimizer->uses_momentum) {
        drove_report_add_number(report, "momentum", progress->momentum);
    }
    if (!progress->epoch_ended) {
        return;
    }

    drove_report_add_number(report, "loss", progress->loss);
    drove_report_add_number(report, "examples_per_second", progress->examples_per_second);
    drove_report_add_measured(report, "objective", progress->objective);
    drove_report_add_measured(report, "gap", progress->gap);
    drove_report_add_measured(report, "gradient_norm", progress->gradient_norm);
    add_validation(description, progress->validation_loss, progress->validation_score);

    /* A run may resume after an epoch's last step. */
    if (progress->examples_per_second > 0) {
        description->timed_epochs++;
        description->seconds_per_example += 1 / progress->examples_per_second;
    }
}

static const char *list_cpus(struct description *description, const struct report *result)
{
    char *end = description->cpus;

    *end = '\0';
    for (size_t i = 0; i < smaller(result->settings.parallel.threads, MAX_WORKERS); i++) {
        end += snprintf(end, sizeof description->cpus - (size_t)(end - description->cpus), "%s%d",
                        i > 0 ? "," : "", result->cpus[i]);
    }
    return description->cpus;
}

void drove_describe_result(struct description *description, const struct report *result)
{
    static const char *const endings[] = {
        [ENDED_ALL_EPOCHS] = "epochs",      [ENDED_NO_IMPROVEMENT] = "patience",
        [ENDED_TARGET_MET] = "target-loss", [ENDED_OUT_OF_TIME] = "max-seconds",
        [ENDED_BY_OBSERVER] = "callback",   [ENDED_AT_TOLERANCE] = "tolerance",
        [ENDED_ALL_PASSES] = "passes",      [ENDED_BY_ROUNDING] = "rounding",
    };
    drove_report *report = &description->report;

    start_report(description, result->rows);
    add_settings(description, &result->settings);
    drove_report_add_text(report, "cpus", list_cpus(description, result));

    drove_report_add_number(report, "epochs", (double)result->epochs);
    drove_report_add_number(report, "passes", (double)result->passes);
    drove_report_add_text(report, "stopped_by", endings[result->ending]);
    drove_report_add_number(report, "converged", result->converged);
    if (result->best_epoch > 0) {
        drove_report_add_number(report, "best_epoch", (double)result->best_epoch);
    }

    if (result->checkpoint_failure.status != DROVE_OK) {
        drove_report_add_text(report, "checkpoint_error", result->checkpoint_failure.message);
    }

    drove_report_add_number(report, "objective", result->objective);
    drove_report_add_number(report, "gap", result->gap);
    add_validation(description, result->validation_loss, result->validation_score);
    drove_report_add_number(report, "train_seconds", result->train_seconds);
    drove_report_add_number(report, "examples_per_second",
                            (double)description->timed_epochs / description->seconds_per_example);
}
