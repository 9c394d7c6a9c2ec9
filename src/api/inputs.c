/* From options and data to the trainer's job. */
#include "api/handles.h"
#include "api/likeness.h"
#include "base/sizes.h"
#include "data/conform/match.h"
#include "store/model_file.h"

static struct selection all_of(const struct dataset *set)
{
    return (struct selection){.data = set, .count = set->rows.count};
}

static bool check_validation(const struct drove_options *options, const drove_data *validation,
                             drove_error *error)
{
    const struct option_paths *paths = &options->paths;
    const int sources =
        (validation != NULL) + (paths->validate != NULL) + (options->train.stop.holdout > 0);

    if (paths->validate_labels != NULL && paths->validate == NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "--validate-labels needs --validate");
    }
    if (sources > 1) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "validate on one thing: --validate, --holdout or data of its own");
    }
    return true;
}

static bool prepare_custom(struct inputs *inputs, const struct drove_options *options,
                           const drove_data *data, const drove_data *validation, drove_error *error)
{
    static const char *const built_in_only[] = {"model", "loss",   "quantile", "task",
                                                "init",  "update", "validate", "holdout"};

    for (size_t i = 0; i < COUNT_OF(built_in_only); i++) {
        if (drove_options_given(options, built_in_only[i]) != NULL) {
            return FAIL(error, DROVE_BAD_OPTION, "--%s does not apply to a model of your own",
                        built_in_only[i]);
        }
    }
    if (validation != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "a model of your own takes no validation data");
    }
    inputs->job.custom = &data->custom;
    return true;
}

static bool prepare_update(struct inputs *inputs, const struct drove_options *options,
                           const drove_data *data, drove_error *error)
{
    struct predictor *old = &inputs->start;
    struct model_update *update = &inputs->update;

    update->old = old;
    inputs->job.start = old;
    inputs->job.update = update;
    return drove_load_for_update(old, options, error) &&
           drove_adapt_to_task(&inputs->training, data, old->schema.task, error) &&
           drove_grow(&update->growth, inputs->training.set, old, error);
}

static bool prepare_training(struct inputs *inputs, const struct drove_options *options,
                             const struct read_settings *reading, const drove_data *data,
                             drove_error *error)
{
    if (options->paths.update != NULL) {
        return prepare_update(inputs, options, data, error);
    }
    if (options->paths.init == NULL) {
        return drove_adapt_to_task(&inputs->training, data, reading->task, error);
    }
    inputs->job.start = &inputs->start;
    if (!drove_predictor_load(&inputs->start, options->paths.init, error)) {
        return false;
    }
    drove_warn_of_new_columns(&data->set.schema, &inputs->start.schema, drove_data_name(data),
                              &reading->warnings);
    return drove_adapt_to_schema(&inputs->training, data, &inputs->start.schema, NULL,
                                 &reading->warnings, error);
}

static bool prepare_validation(struct inputs *inputs, const struct drove_options *options,
                               struct read_settings reading, const drove_data *validation,
                               drove_error *error)
{
    const struct schema *schema = &inputs->job.training.data->schema;
    const struct read_request request = {.path = options->paths.validate,
                                         .settings = &reading,
                                         .schema = schema,
                                         .labels_optional = schema->task == TASK_NONE};

    if (inputs->job.start != NULL) {
        reading.counts_for = name_if_counts(inputs->start.model.loss);
    }
    reading.labels_path = options->paths.validate_labels;
    if (request.path != NULL) {
        if (!drove_read(&request, &inputs->validation_file, error)) {
            return false;
        }
        inputs->job.validation = all_of(&inputs->validation_file);
    } else if (validation != NULL) {
        if (!drove_adapt_to_schema(&inputs->validation, validation, schema, NULL, &reading.warnings,
                                   error) ||
            !drove_require_labels(inputs->validation.set, drove_data_name(validation), error)) {
            return false;
        }
        inputs->job.validation = all_of(inputs->validation.set);
    }
    return true;
}

/* Rows that were read against a model's schema, or came from arrays, may have no such column. */
static bool require_difficulties(const struct job *job, const char *column, drove_error *error)
{
    return column == NULL || job->training.data->rows.difficulties != NULL ||
           FAIL(error, DROVE_BAD_OPTION, "--difficulty: the training rows have no column \"%s\"",
                column);
}

static bool prepare_built_in(struct inputs *inputs, const struct drove_options *options,
                             const drove_data *data, const drove_data *validation,
                             drove_error *error)
{
    struct read_settings reading;

    if (!check_validation(options, validation, error) ||
        !drove_options_reading(options, &reading, error) ||
        !prepare_training(inputs, options, &reading, data, error) ||
        !drove_require_labels(inputs->training.set, drove_data_name(data), error)) {
        return false;
    }
    inputs->job.training =
        all_of(inputs->job.update != NULL ? &inputs->update.growth.set : inputs->training.set);
    return require_difficulties(&inputs->job, reading.difficulty, error) &&
           prepare_validation(inputs, options, reading, validation, error);
}

bool drove_inputs_prepare(struct inputs *inputs, const struct drove_options *options,
                          const drove_data *data, const drove_data *validation, drove_error *error)
{
    *inputs = (struct inputs){0};
    inputs->job = (struct job){
        .settings = options->train,
        .checkpoint_path = options->paths.checkpoint,
        .resume_path = options->paths.resume,
        .ranks = options->ranks,
        .interruption = options->interruption,
        .warnings = options->read.warnings,
        .measures = options->measures,
    };

    const bool done = data->custom.gradient != NULL
                          ? prepare_custom(inputs, options, data, validation, error)
                          : prepare_built_in(inputs, options, data, validation, error);

    return drove_ranks_agree(options->ranks, done, error) &&
           drove_check_ranks_alike(&inputs->job, options, data, error);
}

void drove_inputs_free(struct inputs *inputs)
{
    drove_adapted_free(&inputs->validation);
    drove_growth_free(&inputs->update.growth);
    drove_adapted_free(&inputs->training);
    drove_dataset_free(&inputs->validation_file);
    drove_predictor_free(&inputs->start);
}
