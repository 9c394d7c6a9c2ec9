/* From options and data to the trainer's job. */
#include "api/handles.h"
#include "api/likeness.h"
#include "base/sizes.h"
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

static bool plan_custom(struct plan *plan, const struct drove_options *options,
                        const drove_data *data, const drove_data *validation, drove_error *error)
{
    static const char *const built_in_only[] = {"model", "task", "init", "validate", "holdout"};

    for (size_t i = 0; i < COUNT_OF(built_in_only); i++) {
        if (drove_options_given(options, built_in_only[i]) != NULL) {
            return FAIL(error, DROVE_BAD_OPTION, "--%s does not apply to a model of your own",
                        built_in_only[i]);
        }
    }
    if (validation != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "a model of your own takes no validation data");
    }
    plan->job.custom = &data->custom;
    return true;
}

static bool plan_training(struct plan *plan, const struct drove_options *options,
                          const struct read_settings *reading, const drove_data *data,
                          drove_error *error)
{
    if (options->paths.init == NULL) {
        return drove_adapt_to_task(&plan->training, data, reading->task, error);
    }
    plan->job.start = &plan->start;
    return drove_predictor_load(&plan->start, options->paths.init, error) &&
           drove_adapt_to_schema(&plan->training, data, &plan->start.schema, NULL,
                                 &reading->warnings, error);
}

static bool plan_validation(struct plan *plan, const struct drove_options *options,
                            struct read_settings reading, const drove_data *validation,
                            drove_error *error)
{
    const struct schema *schema = &plan->training.set->schema;
    const struct read_request request = {.path = options->paths.validate,
                                         .settings = &reading,
                                         .schema = schema,
                                         .labels_optional = schema->task == TASK_NONE};

    reading.labels_path = options->paths.validate_labels;
    if (request.path != NULL) {
        if (!drove_read(&request, &plan->validation_file, error)) {
            return false;
        }
        plan->job.validation = all_of(&plan->validation_file);
    } else if (validation != NULL) {
        if (!drove_adapt_to_schema(&plan->validation, validation, schema, NULL, &reading.warnings,
                                   error) ||
            !drove_require_labels(plan->validation.set, drove_data_name(validation), error)) {
            return false;
        }
        plan->job.validation = all_of(plan->validation.set);
    }
    return true;
}

static bool plan_built_in(struct plan *plan, const struct drove_options *options,
                          const drove_data *data, const drove_data *validation, drove_error *error)
{
    struct read_settings reading;

    if (!check_validation(options, validation, error) ||
        !drove_options_reading(options, &reading, error) ||
        !plan_training(plan, options, &reading, data, error) ||
        !drove_require_labels(plan->training.set, drove_data_name(data), error)) {
        return false;
    }
    plan->job.training = all_of(plan->training.set);
    return plan_validation(plan, options, reading, validation, error);
}

bool drove_plan_prepare(struct plan *plan, const struct drove_options *options,
                        const drove_data *data, const drove_data *validation, drove_error *error)
{
    *plan = (struct plan){0};
    plan->job = (struct job){
        .settings = options->train,
        .checkpoint_path = options->paths.checkpoint,
        .resume_path = options->paths.resume,
        .ranks = options->ranks,
        .warnings = options->read.warnings,
        .measures = options->measures,
    };

    const bool done = data->custom.gradient != NULL
                          ? plan_custom(plan, options, data, validation, error)
                          : plan_built_in(plan, options, data, validation, error);

    return drove_ranks_agree(options->ranks, done, error) &&
           drove_check_ranks_alike(&plan->job, options, data, error);
}

void drove_plan_free(struct plan *plan)
{
    drove_adapted_free(&plan->validation);
    drove_adapted_free(&plan->training);
    drove_dataset_free(&plan->validation_file);
    drove_predictor_free(&plan->start);
}
