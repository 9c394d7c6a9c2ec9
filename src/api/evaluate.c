/* A model's metrics on data in memory or in a file, as a public report. */
#include "api/evaluate.h"

#include "api/entry.h"
#include "api/handles.h"
#include "api/report.h"
#include "api/scoring.h"
#include "base/memory.h"

struct evaluation {
    struct metrics *metrics;
    const struct drove_options *options;
    const char *name;
};

static bool add_block(void *metrics, const struct scored *block, drove_error *error)
{
    return drove_metrics_add(metrics, block, error);
}

bool drove_measure_rows(struct metrics *metrics, const struct selection *rows,
                        const struct drove_options *options, drove_error *error)
{
    const struct scoring scoring = {.predictor = metrics->predictor,
                                    .options = options,
                                    .only = rows,
                                    .with_losses = true,
                                    .take = add_block,
                                    .context = metrics};

    return drove_score_rows(&scoring, rows->data, error);
}

static bool add_rows(void *context, const struct dataset *set, drove_error *error)
{
    const struct evaluation *evaluation = context;
    const struct selection all = {.data = set, .count = set->rows.count};

    return drove_require_labels(set, evaluation->name, error) &&
           drove_measure_rows(evaluation->metrics, &all, evaluation->options, error);
}

static bool measure_data(struct metrics *metrics, const drove_model *model, const drove_data *data,
                         const struct drove_options *options, drove_error *error)
{
    struct evaluation evaluation = {metrics, options, drove_data_name(data)};
    struct adapted rows = {0};
    const bool done = drove_adapt_to_schema(&rows, data, &model->predictor.schema, &model->index,
                                            &options->read.warnings, error) &&
                      add_rows(&evaluation, rows.set, error);

    drove_adapted_free(&rows);
    return done;
}

bool drove_measure_file(struct metrics *metrics, const drove_model *model, const char *path,
                        const struct drove_options *options, drove_error *error)
{
    struct evaluation evaluation = {metrics, options, name_of_input(path)};
    const struct batch_sink sink = {add_rows, &evaluation};
    const bool labelled = model->predictor.schema.task != TASK_NONE;

    return drove_stream_for_model(path, model, options, labelled, &sink, error);
}

bool drove_report_metrics(drove_report **report, struct metrics *metrics, drove_error *error)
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
                     const char *path, const drove_options *given, drove_error *error)
{
    const struct drove_options options = options_or_defaults(given);
    struct metrics metrics = {0};
    const bool done = drove_require_built_in(model, error) &&
                      drove_metrics_start(&metrics, &model->predictor, error) &&
                      (data != NULL ? measure_data(&metrics, model, data, &options, error)
                                    : drove_measure_file(&metrics, model, path, &options, error)) &&
                      drove_report_metrics(report, &metrics, error);

    drove_metrics_free(&metrics);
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
