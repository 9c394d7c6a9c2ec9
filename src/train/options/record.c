#include "train/options/record.h"

#include "train/modes/mode.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TEXT_SIZE sizeof((struct fact){0}.value)

static const void *setting_of(const struct drove_options *options, const struct option_spec *option)
{
    return (const char *)options + option->offset;
}

/* The name whose choice stores what the setting holds. A caller's own model has none. */
static const char *name_of_choice(const struct option_spec *option, const void *setting)
{
    const struct value_spec *spec = &option->value;

    for (size_t i = 0; spec->names(i) != NULL; i++) {
        const void *stored = NULL;

        spec->choose(&stored, i);
        if (memcmp(&stored, setting, option->size) == 0) {
            return spec->names(i);
        }
    }
    return "custom";
}

static void write_widths(const struct layer_widths *layers, char *text)
{
    for (size_t i = 0; i < layers->count; i++) {
        const size_t used = strlen(text);

        snprintf(text + used, TEXT_SIZE - used, "%s%zu", i > 0 ? "," : "", layers->widths[i]);
    }
}

static void write_number(const struct option_spec *option, double number, char *text)
{
    if (isnan(number)) {
        snprintf(text, TEXT_SIZE, "%s", option->value.word);
    } else {
        snprintf(text, TEXT_SIZE, "%.9g", number);
    }
}

/* The spelling is part of the file formats, which write an optional count as they do a number. */
static void write_count(const struct option_spec *option, size_t count, char *text)
{
    if (option->recording.when == RECORD_UNLESS_DEFAULT && option->value.word == NULL) {
        write_number(option, (double)count, text);
    } else {
        snprintf(text, TEXT_SIZE, "%zu", count);
    }
}

static void write_value(const struct option_spec *option, const void *setting, char *text)
{
    switch (option->value.kind) {
    case VALUE_SWITCH:
        snprintf(text, TEXT_SIZE, "%s", *(const bool *)setting ? "true" : "false");
        break;
    case VALUE_TEXT:
        snprintf(text, TEXT_SIZE, "%s", *(const char *const *)setting);
        break;
    case VALUE_NUMBER:
        write_number(option, *(const double *)setting, text);
        break;
    case VALUE_COUNT:
        write_count(option, *(const size_t *)setting, text);
        break;
    case VALUE_SEED:
        snprintf(text, TEXT_SIZE, "%" PRIu64, *(const uint64_t *)setting);
        break;
    case VALUE_CHOICE:
        snprintf(text, TEXT_SIZE, "%s", name_of_choice(option, setting));
        break;
    case VALUE_WIDTHS:
        write_widths(setting, text);
        break;
    case VALUE_PINNING:
    case VALUE_ISA:
        break; /* these describe the machine */
    }
}

static bool is_recorded(const struct option_spec *option, const void *setting,
                        const struct train_settings *used)
{
    const struct recording *recording = &option->recording;
    const struct drove_options defaults = {.train = drove_default_settings()};

    if (recording->when == RECORD_NEVER ||
        (recording->applies != NULL && !recording->applies(used))) {
        return false;
    }
    return recording->when == RECORD_ALWAYS ||
           memcmp(setting, setting_of(&defaults, option), option->size) != 0;
}

void drove_record_options(const struct job *job, const struct train_settings *used,
                          struct facts *facts)
{
    const struct drove_options as_given = {.train = job->settings};
    const char *start = job->start != NULL ? "a model" : NULL; /* the file may move */
    struct drove_options as_used = {
        .train = *used,
        .paths.init = job->update == NULL ? start : NULL,
        .paths.update = job->update != NULL ? start : NULL,
    };

    as_used.train.parallel.mode = drove_mode_named(used->parallel.mode->name); /* not a variant */
    facts->count = 0;
    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        const void *setting = setting_of(option->recording.as_given ? &as_given : &as_used, option);
        char text[TEXT_SIZE] = "";

        if (is_recorded(option, setting, used)) {
            write_value(option, setting, text);
            drove_facts_add(facts, option->name, "%s", text);
        }
    }
}
