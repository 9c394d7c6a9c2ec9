#include "api/options.h"

#include "api/entry.h"
#include "base/memory.h"
#include "train/options/choices.h"

#include <string.h>

struct drove_options drove_default_options(void)
{
    struct drove_options options = {.train = drove_default_settings()};

    options.train.parallel.pinning.policy = PIN_NONE;
    return options;
}

void drove_options_release(struct drove_options *options)
{
    for (size_t i = 0; i < MAX_OPTIONS; i++) {
        free(options->given[i]);
    }
    *options = drove_default_options();
}

static bool assign(struct drove_options *options, const struct option_spec *option,
                   const char *value, drove_error *error)
{
    char **given = &options->given[option - drove_option_table];
    char *text = drove_copy_text(value, strlen(value), error);
    void *setting = (char *)options + option->offset;

    if (text == NULL || !drove_parse_value(option->name, &option->value, text, setting, error)) {
        free(text);
        return false;
    }
    free(*given);
    *given = text;
    if ((option->uses & OF_SGD) != 0 && (option->value.kind != VALUE_SWITCH || *(bool *)setting)) {
        options->train.is_experiment = true;
    }
    return true;
}

bool drove_options_assign(struct drove_options *options, const char *name, const char *value,
                          drove_error *error)
{
    const struct option_spec *option = drove_option_named(name);
    struct nearest nearest = {.word = name};

    if (option != NULL) {
        return assign(options, option, value, error);
    }
    for (option = drove_option_table; option->name != NULL; option++) {
        drove_nearest_offer(&nearest, option->name);
    }
    return drove_refuse_unknown(&nearest, "option", "", error);
}

bool drove_options_copy(struct drove_options *copy, const struct drove_options *options,
                        drove_error *error)
{
    const struct drove_options original = options_or_defaults(options);

    *copy = original;
    memset(copy->given, 0, sizeof copy->given);

    /* Assigning each value again points the settings at the copy's own text. */
    for (size_t i = 0; drove_option_table[i].name != NULL; i++) {
        if (original.given[i] != NULL &&
            !assign(copy, &drove_option_table[i], original.given[i], error)) {
            drove_options_release(copy);
            return false;
        }
    }
    return true;
}

const char *drove_options_given(const struct drove_options *options, const char *name)
{
    const struct option_spec *option = drove_option_named(name);

    return option != NULL ? options->given[option - drove_option_table] : NULL;
}

/* A loss decides what the labels mean. */
static bool read_for_loss(const struct model_settings *model, struct read_settings *settings,
                          drove_error *error)
{
    const struct loss *loss = NULL;

    if (!drove_loss_asked(model, &loss, error)) {
        return false;
    }
    if (loss == NULL) {
        return true;
    }
    if (settings->task != TASK_AUTO && settings->task != loss->task) {
        return FAIL(error, DROVE_BAD_OPTION, "--loss %s is for a model of %s", loss->name,
                    loss->task == TASK_CLASSIFY ? "classes" : "values");
    }
    settings->task = loss->task;
    settings->counts_for = name_if_counts(loss);
    return true;
}

bool drove_options_reading(const struct drove_options *options, struct read_settings *settings,
                           drove_error *error)
{
    const struct model_kind *kind = NULL;

    *settings = options->read;
    settings->threads = options->train.parallel.threads;
    if (rank_count(options->ranks) > 1) {
        settings->shard = (struct shard){options->ranks->index, options->ranks->count};
    }
    if (!drove_kind_asked(&options->train.model, &kind, error)) {
        return false;
    }
    if (kind == NULL || kind->task == TASK_AUTO) {
        return read_for_loss(&options->train.model, settings, error);
    }

    if (settings->task != TASK_AUTO && settings->task != kind->task) {
        return FAIL(error, DROVE_BAD_OPTION, "--model %s cannot %s; leave out --task", kind->name,
                    drove_task_names(settings->task));
    }
    settings->task = kind->task;
    settings->ratings = kind->input == INPUT_RATINGS;
    return read_for_loss(&options->train.model, settings, error);
}

static bool new_options(drove_options **options, drove_error *error)
{
    *options = drove_allocate(1, sizeof **options, error);
    if (*options == NULL) {
        return false;
    }
    **options = drove_default_options();
    return true;
}

drove_status drove_options_new(drove_options **options, drove_error *error)
{
    struct entry entry;
    const bool done =
        drove_enter(&entry) && CLEARED(options, &entry) && new_options(options, &entry.error);

    return drove_leave(&entry, done, error);
}

void drove_options_destroy(drove_options *options)
{
    if (options != NULL) {
        drove_options_release(options);
        free(options);
    }
}

drove_status drove_options_set(drove_options *options, const char *name, const char *value,
                               drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(options, &entry) && GIVEN(name, &entry) &&
                      GIVEN(value, &entry) &&
                      drove_options_assign(options, name, value, &entry.error);

    return drove_leave(&entry, done, error);
}

void drove_options_on_warning(drove_options *options,
                              void (*hear)(void *context, const char *message), void *context)
{
    if (options != NULL) {
        options->read.warnings = (struct warnings){hear, context};
    }
}
