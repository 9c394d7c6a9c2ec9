/* A model's metrics on data in memory or in a file, as a public report. */
#include "api/entry.h"
#include "api/handles.h"
#include "api/report.h"
#include "api/scoring.h"
#include "base/memory.h"

struct evaluation {
    struct drove_options options;
    struct metrics metrics;
    const char *name;
};

static bool add_block(void *metrics, const struct scored *block, drove_error *error)
{
    return drove_metrics_add(metrics, block, error);
}

static bool add_rows(void *context, const struct dataset *set, drove_error *error)
{
    struct evaluation *evaluation = context;
    const struct scoring scoring = {.predictor = evaluation->metrics.predictor,
                                    .options = &evaluation->options,
                                    .with_losses = true,
                                    .take = add_block,
                                    .context = &evaluation->metrics};

    return drove_require_labels(set, evaluation->name, error) &&
           drove_score_rows(&scoring, set, error);
}

static bool add_data(struct evaluation *evaluation, const drove_model *model,
                     const drove_data *data, drove_error *error)
{
    struct adapted rows = {0};
    const bool done = drove_adapt_to_schema(&rows, data, &model->predictor.schema, &model->index,
                                            &evaluation->options.read.warnings, error) &&
                      add_rows(evaluation, rows.set, error);

    drove_adapted_free(&rows);
    return done;
}

static bool add_file(struct evaluation *evaluation, const drove_model *model, const char *path,
                     drove_error *error)
{
    const struct batch_sink sink = {add_rows, evaluation};
    const bool labelled = model->predictor.schema.task != TASK_NONE;

    return drove_stream_for_model(path, model, &evaluation->options, labelled, &sink, error);
}

static bool make_report(drove_report **report, struct metrics *metrics, drove_error *error)
{
    struct metric results[MAX_METRICS];
    const size_t count = drove_metrics_finish(metrics, results);

    *report = drove_allocate(1, sizeof **report, error);
    if (*report == NULL) {
        return false;
    }
    drove_report_add_number(*report, "rows", (double)metrics->rows);
    for (size_t i = 0; i < count; i++) {
        drove_report_add_number(*report, results[i].name, results[i].value);
        drove_report_add_number(*report, results[i].baseline_name, results[i].baseline);
    }
    return true;
}

/* On `data`, or else on the file at `path`. */
static bool evaluate(drove_report **report, const drove_model *model, const drove_data *data,
                     const char *path, const drove_options *options, drove_error *error)
{
    struct evaluation evaluation = {
        .options = options_or_defaults(options),
        .name = data != NULL ? drove_data_name(data) : name_of_input(path),
    };
    const bool done = drove_require_built_in(model, error) &&
                      drove_metrics_start(&evaluation.metrics, &model->predictor, error) &&
                      (data != NULL ? add_data(&evaluation, model, data, error)
                                    : add_file(&evaluation, model, path, error)) &&
                      make_report(report, &evaluation.metrics, error);

    drove_metrics_free(&evaluation.metrics);
    return done;
}

drove_status drove_model_evaluate(drove_report **report, const drove_model *model,
                                  const drove_data *data, const drove_options *options,
                                  drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(report, &entry) && GIVEN(model, &entry) &&
                      GIVEN(data, &entry) &&
                      evaluate(report, model, data, NULL, options, &entry.error);

    return drove_leave(&entry, done, error);
}

drove_status drove_model_evaluate_file(drove_report **report, const drove_model *model,
                                       const char *path, const drove_options *options,
                                       drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(report, &entry) && GIVEN(model, &entry) &&
                      GIVEN(path, &entry) &&
                      evaluate(report, model, NULL, path, options, &entry.error);

    return drove_leave(&entry, done, error);
}
