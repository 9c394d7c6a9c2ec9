/* --update: loading the model, and reading new rows for it. */
#include "api/handles.h"
#include "store/model_file.h"

#include <sys/stat.h>

static bool can_be_read_twice(const char *path)
{
    struct stat status;

    return strcmp(path, "-") != 0 && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode));
}

bool drove_load_for_update(struct predictor *old, const struct drove_options *options,
                           drove_error *error)
{
    const char *path = options->paths.update;

    *old = (struct predictor){0};
    if (options->paths.init != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "choose one of --init and --update");
    }
    if (!can_be_read_twice(path)) {
        return FAIL(error, DROVE_BAD_OPTION, "--update reads its model twice, and so needs a file");
    }
    if (!drove_predictor_load(old, path, error)) {
        return false;
    }

    const struct model_kind *kind = old->model.settings.kind;

    if (kind->project != NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "a %s model cannot be updated: train it on all the rows", kind->name);
    }
    return options->read.task == TASK_AUTO || options->read.task == old->schema.task ||
           FAIL(error, DROVE_BAD_OPTION, "--task differs from the model that --update names");
}

static bool read_for(struct dataset *set, struct read_request request, struct drove_options options,
                     struct predictor *old, drove_error *error)
{
    struct read_settings settings;

    options.train.model = old->model.settings;
    options.read.task = TASK_AUTO;
    if (!drove_options_reading(&options, &settings, error)) {
        return false;
    }
    settings.task = old->schema.task;
    settings.letter_case =
        old->schema.case_rule == CASE_EXACT ? LETTER_CASE_EXACT : LETTER_CASE_FOLD;

    request.settings = &settings;
    request.growing = &old->schema;
    request.schema = old->schema.source == SOURCE_TABLE ? &old->schema : NULL;
    return drove_read(&request, set, error);
}

bool drove_read_for_update(struct dataset *set, struct read_request request,
                           const struct drove_options *options, drove_error *error)
{
    struct predictor old;
    const bool done = drove_load_for_update(&old, options, error) &&
                      read_for(set, request, *options, &old, error);

    drove_predictor_free(&old);
    return done;
}
