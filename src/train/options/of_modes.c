#include "train/options/of_modes.h"

#include "train/modes/mode.h"

#include <stdio.h>
#include <string.h>

bool drove_mode_lists(const struct mode *mode, const struct option_spec *option, size_t ranks)
{
    for (size_t i = 0; i < mode->option_count; i++) {
        if (offsetof(struct drove_options, train) + mode->options[i].offset == option->offset) {
            return ranks > 1 || !mode->options[i].needs_ranks;
        }
    }
    return false;
}

/* Writes "hogwild and local", and returns whether any mode lists the option. */
static bool name_modes(const struct option_spec *option, char *text, size_t size)
{
    text[0] = '\0';
    for (const struct mode *const *mode = drove_modes; *mode != NULL; mode++) {
        const size_t used = strlen(text);

        if (drove_mode_lists(*mode, option, 1)) {
            snprintf(text + used, size - used, "%s%s", used > 0 ? " and " : "", (*mode)->name);
        }
    }
    return text[0] != '\0';
}

bool drove_mode_takes(const struct mode *mode, const struct option_spec *option, size_t ranks)
{
    char modes[128];

    return drove_mode_lists(mode, option, ranks) || !name_modes(option, modes, sizeof modes);
}

/* Zero turns every one of these options off. */
static bool asks_for_something(const struct drove_options *given, const struct option_spec *option)
{
    static const struct drove_options zeros;
    const struct drove_options defaults = {.train = drove_default_settings()};
    const char *setting = (const char *)given + option->offset;

    return memcmp(setting, (const char *)&defaults + option->offset, option->size) != 0 &&
           memcmp(setting, &zeros, option->size) != 0;
}

void drove_warn_of_other_modes_options(const struct job *job)
{
    const struct drove_options given = {.train = job->settings};
    char modes[128];

    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        if (!drove_mode_takes(job->settings.parallel.mode, option, rank_count(job->ranks)) &&
            asks_for_something(&given, option)) {
            name_modes(option, modes, sizeof modes);
            drove_warn(&job->warnings, "--%s is for %s mode, and has no effect here", option->name,
                       modes);
        }
    }
}

void drove_drop_other_modes_options(struct train_settings *settings)
{
    const struct train_settings defaults = drove_default_settings();

    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        if (!drove_mode_takes(settings->parallel.mode, option, 1)) {
            const size_t offset = option->offset - offsetof(struct drove_options, train);

            memcpy((char *)settings + offset, (const char *)&defaults + offset, option->size);
        }
    }
}
