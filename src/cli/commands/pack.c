#include "base/clock.h"
#include "cli/command.h"
#include "cli/output/json.h"
#include "cli/output/print.h"

#include <string.h>

static const struct flag flags[] = {
    {"output", "FILE", "the packed data set"},
    {NULL, NULL, NULL},
};

static bool run(const struct arguments *arguments, drove_error *error)
{
    const char *output = flag_text(arguments, "output");
    const double started = seconds_now();
    struct read_settings settings;

    if (output == NULL || strcmp(output, "-") == 0) {
        return FAIL(error, DROVE_BAD_OPTION, "pack needs a file to write: -o FILE");
    }
    if (!check_outputs(arguments, (const char *const[]){"output", NULL}, error) ||
        !drove_options_reading(arguments->options, &settings, error) ||
        !drove_pack(arguments->operands[0], &settings, output, error)) {
        return false;
    }

    const double seconds = seconds_now() - started;

    print_note("packed the data into %s in %.2f s", output, seconds);
    return !arguments->json || print_json(json_pack("{sf}", "seconds", seconds), error);
}

const struct command pack_command = {
    .name = "pack",
    .operands = {"DATA"},
    .summary = "convert data to a binary file that is mapped, not parsed",
    .example = "drove pack train.svm.gz -o train.pack",
    .description = "train, predict and eval take the packed file in place of its source. It opens "
                   "at once, and may be larger than memory. The options that say how to read the "
                   "source are given here.",
    .use = IN_PACK,
    .flags = flags,
    .run = run,
};
