/* The data handle, from arrays, a file or a caller's gradient function. */
#include "api/entry.h"
#include "api/handles.h"
#include "api/likeness.h"
#include "base/clock.h"
#include "base/memory.h"
#include "data/arrays.h"
#include "formats/io/text.h"
#include "store/model_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Hands over a handle that was filled, or ends it. */
static bool deliver(drove_data **result, drove_data *data, bool filled)
{
    if (!filled) {
        drove_data_destroy(data);
        return false;
    }
    *result = data;
    return true;
}

static bool from_arrays(drove_data **result, const struct arrays *arrays, drove_error *error)
{
    const enum task task = arrays->targets != NULL ? TASK_AUTO : TASK_NONE;
    drove_data *data = drove_allocate(1, sizeof *data, error);

    return data != NULL &&
           deliver(result, data, drove_dataset_from_arrays(&data->set, arrays, task, error));
}

drove_status drove_data_from_dense(drove_data **data, size_t rows, size_t width,
                                   const float *values, const float *targets, const float *weights,
                                   drove_error *error)
{
    const struct arrays arrays = {
        .rows = rows, .width = width, .values = values, .targets = targets, .weights = weights};
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(values, &entry) &&
                      from_arrays(data, &arrays, &entry.error);

    return drove_leave(&entry, done, error);
}

drove_status drove_data_from_csr(drove_data **data, size_t rows, const size_t *starts,
                                 const uint32_t *ids, const float *values, const float *targets,
                                 const float *weights, drove_error *error)
{
    const struct arrays arrays = {.rows = rows,
                                  .starts = starts,
                                  .ids = ids,
                                  .values = values,
                                  .targets = targets,
                                  .weights = weights};
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(starts, &entry) &&
                      GIVEN(ids, &entry) && GIVEN(values, &entry) &&
                      from_arrays(data, &arrays, &entry.error);

    return drove_leave(&entry, done, error);
}

/* A file could not hold other names. */
static bool check_classes(const char *const *classes, drove_error *error)
{
    for (size_t i = 0; classes != NULL && classes[i] != NULL; i++) {
        const size_t length = strlen(classes[i]);

        if (drove_sound_length(classes[i], length) < length) {
            return FAIL(error, DROVE_BAD_INPUT, "classes[%zu] is not UTF-8", i);
        }
    }
    return true;
}

drove_status drove_data_borrow(drove_data **data, size_t rows, size_t width, const size_t *starts,
                               const uint32_t *ids, const float *values, const float *targets,
                               const float *weights, const char *const *classes, drove_error *error)
{
    const struct arrays arrays = {.rows = rows,
                                  .width = starts == NULL ? width : 0,
                                  .starts = starts,
                                  .ids = ids,
                                  .values = values,
                                  .targets = targets,
                                  .weights = weights,
                                  .classes = classes,
                                  .lends_values = true};
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(values, &entry) &&
                      check_classes(classes, &entry.error) &&
                      from_arrays(data, &arrays, &entry.error);

    return drove_leave(&entry, done, error);
}

static bool check_custom(const struct custom_model *custom, drove_error *error)
{
    if (custom->rows == 0 || custom->rows > MAX_ROWS) {
        return FAIL(error, DROVE_BAD_OPTION, "a model of your own needs 1 to %zu rows, not %zu",
                    MAX_ROWS, custom->rows);
    }
    if (custom->parameters == 0 || custom->parameters > UINT32_MAX) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "a model of your own needs 1 to %u parameters, not %zu", UINT32_MAX,
                    custom->parameters);
    }
    for (size_t i = 0; custom->start != NULL && i < custom->parameters; i++) {
        if (!isfinite(custom->start[i])) {
            return FAIL(error, DROVE_BAD_INPUT, "start[%zu] is not a finite number", i);
        }
    }
    return true;
}

static bool from_function(drove_data **result, const struct custom_model *custom,
                          drove_error *error)
{
    drove_data *data = check_custom(custom, error) ? drove_allocate(1, sizeof *data, error) : NULL;

    if (data == NULL) {
        return false;
    }
    data->custom = *custom;
    if (custom->start != NULL) {
        data->custom.start =
            drove_duplicate(custom->start, custom->parameters, sizeof *custom->start, error);
    }
    return deliver(result, data, custom->start == NULL || data->custom.start != NULL);
}

drove_status drove_data_from_function(drove_data **data, size_t rows, size_t parameters,
                                      const float *start, drove_gradient_function *gradient,
                                      void *context, drove_error *error)
{
    const struct custom_model custom = {.parameters = parameters,
                                        .rows = rows,
                                        .start = start,
                                        .gradient = gradient,
                                        .context = context};
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(gradient, &entry) &&
                      from_function(data, &custom, &entry.error);

    return drove_leave(&entry, done, error);
}

/* A warm start can only learn from the features and classes that its model has. */
bool drove_read_for_training(struct dataset *set, struct read_request request,
                             const struct drove_options *options, drove_error *error)
{
    struct read_settings settings;
    struct predictor start;

    if (options->paths.update != NULL) {
        return drove_read_for_update(set, request, options, error);
    }
    request.settings = &settings;
    if (!drove_options_reading(options, &settings, error)) {
        return false;
    }
    if (options->paths.init == NULL) {
        return drove_read(&request, set, error);
    }
    if (!drove_predictor_load(&start, options->paths.init, error)) {
        return false;
    }
    request.schema = &start.schema;
    request.is_for_warm_start = true;
    settings.counts_for = name_if_counts(start.model.loss);

    const bool done = drove_read(&request, set, error);

    drove_predictor_free(&start);
    return done;
}

/* For scoring, --label can only say where the model's label has moved to. */
static bool check_label(const struct schema *schema, const char *label, drove_error *error)
{
    for (size_t i = 0; label != NULL && schema->has_header && i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        if (column->kind != COLUMN_LABEL && strcasecmp(column->name, label) == 0) {
            return FAIL(error, DROVE_BAD_OPTION,
                        "--label %s: the model was not trained to predict that column", label);
        }
    }
    return true;
}

bool drove_read_for_model(struct dataset *set, struct read_request request,
                          const drove_model *model, const struct drove_options *options,
                          drove_error *error)
{
    struct read_settings settings = options->read;

    settings.task = model->predictor.schema.task;
    settings.counts_for = name_if_counts(model->predictor.model.loss);
    settings.ratings = model->predictor.schema.source == SOURCE_RATINGS;
    settings.threads = options->train.parallel.threads;
    request.settings = &settings;
    request.schema = &model->predictor.schema;
    return drove_require_built_in(model, error) &&
           check_label(request.schema, settings.label, error) && drove_read(&request, set, error);
}

static bool read_into(drove_data *data, const char *path, const drove_model *model,
                      const struct drove_options *options, drove_error *error)
{
    const struct read_request request = {.path = path, .labels_optional = model != NULL};
    const char *name = name_of_input(path);
    const double started = seconds_now();

    data->name = drove_copy_text(name, strlen(name), error);

    const bool done =
        data->name != NULL &&
        (model != NULL ? drove_read_for_model(&data->set, request, model, options, error)
                       : drove_read_for_training(&data->set, request, options, error));

    if (rank_count(options->ranks) > 1) {
        data->file_digest = drove_file_digest(path) + drove_file_digest(options->read.labels_path);
    }
    data->load_seconds = seconds_now() - started;
    return done;
}

static bool from_file(drove_data **result, const char *path, const drove_model *model,
                      const drove_options *given, drove_error *error)
{
    const struct drove_options options = options_or_defaults(given);
    drove_data *data = drove_allocate(1, sizeof *data, error);
    const bool filled = data != NULL && read_into(data, path, model, &options, error);

    return deliver(result, data,
                   drove_ranks_agree(model == NULL ? options.ranks : NULL, filled, error));
}

drove_status drove_data_read(drove_data **data, const char *path, const drove_model *model,
                             const drove_options *options, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(path, &entry) &&
                      from_file(data, path, model, options, &entry.error);

    return drove_leave(&entry, done, error);
}

static bool stream(struct read_request request, const drove_model *model,
                   const struct drove_options *options, drove_error *error)
{
    struct dataset nothing = {0};
    const bool done = drove_read_for_model(&nothing, request, model, options, error);

    drove_dataset_free(&nothing);
    return done;
}

bool drove_stream_for_model(const char *path, const drove_model *model,
                            const struct drove_options *options, bool labelled,
                            const struct batch_sink *sink, drove_error *error)
{
    const struct read_request request = {.path = path, .labels_optional = !labelled, .sink = sink};

    return stream(request, model, options, error);
}

struct taker {
    drove_status (*take)(void *context, const drove_data *batch, drove_error *error);
    void *context;
    const char *name;
};

static bool pass_batch(void *context, const struct dataset *batch, drove_error *error)
{
    const struct taker *taker = context;
    const drove_data borrowed = {.set = *batch, .name = (char *)taker->name};
    drove_error cause = {.message = "the reading was abandoned"};
    const drove_status status = taker->take(taker->context, &borrowed, &cause);

    return status == DROVE_OK || FAIL(error, status, "%s", cause.message);
}

bool drove_stream_batches(const char *path, const drove_model *model, const drove_options *options,
                          struct kept_cells *kept,
                          drove_status (*take)(void *context, const drove_data *batch,
                                               drove_error *error),
                          void *context, drove_error *error)
{
    const struct drove_options used = options_or_defaults(options);
    struct taker taker = {take, context, name_of_input(path)};
    const struct batch_sink sink = {pass_batch, &taker};
    const struct read_request request = {
        .path = path, .labels_optional = true, .sink = &sink, .kept = kept};

    return stream(request, model, &used, error);
}

drove_status
drove_data_stream(const char *path, const drove_model *model, const drove_options *options,
                  drove_status (*take)(void *context, const drove_data *batch, drove_error *error),
                  void *context, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(path, &entry) && GIVEN(model, &entry) &&
                      GIVEN(take, &entry) &&
                      drove_stream_batches(path, model, options, NULL, take, context, &entry.error);

    return drove_leave(&entry, done, error);
}

const char *drove_data_name(const drove_data *data)
{
    return data->name != NULL ? data->name : "the arrays";
}

size_t drove_data_rows(const drove_data *data)
{
    if (data == NULL) {
        return 0;
    }
    return data->custom.gradient != NULL ? data->custom.rows : data->set.rows.count;
}

void drove_data_destroy(drove_data *data)
{
    if (data != NULL) {
        if (data->model != NULL) {
            data->set.schema = (struct schema){0};
            drove_model_destroy(data->model);
        }
        drove_dataset_free(&data->set);
        free((float *)data->custom.start);
        free(data->name);
        free(data);
    }
}
