#include "store/export.h"
#include "base/sizes.h"
#include "cli/command.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "store/model_file.h"

#include <string.h>

static const struct flag flags[] = {
    {"format", "NAME", "liblinear or csv"},
    {"output", "FILE", "write here, and not to standard output"},
    {NULL, NULL, NULL},
};

static const struct {
    const char *name;
    bool (*write)(const struct predictor *predictor, const char *path, drove_error *error);
} formats[] = {
    {"liblinear", drove_export_liblinear},
    {"csv", drove_export_csv},
};

static const char *format_names(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

static void choose_format(void *setting, size_t index)
{
    *(size_t *)setting = index;
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const struct value_spec choice = {
        .kind = VALUE_CHOICE, .names = format_names, .choose = choose_format};
    const char *name = flag_text(arguments, "format");
    const char *output = flag_text(arguments, "output");
    const bool to_file = output != NULL && strcmp(output, "-") != 0;
    struct predictor predictor = {0};
    size_t format = 0;

    if (name == NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "export needs --format liblinear or --format csv");
    }
    if (arguments->json && !to_file) {
        return FAIL(error, DROVE_BAD_OPTION, "--json takes standard output: give -o a file");
    }

    const bool done = drove_parse_value("format", &choice, name, &format, error) &&
                      check_outputs(arguments, (const char *const[]){"output", NULL}, error) &&
                      drove_predictor_load(&predictor, arguments->operands[0], error) &&
                      formats[format].write(&predictor, to_file ? output : "-", error);
    const size_t features = predictor.schema.features;

    drove_predictor_free(&predictor);
    if (done && to_file) {
        print_note("wrote the weights of %zu features to %s", features, output);
    }
    return done && (!arguments->json ||
                    print_json(json_pack("{sI}", "features", (json_int_t)features), error));
}

const struct command export_command = {
    .name = "export",
    .operands = {"MODEL"},
    .summary = "write a model's weights for LIBLINEAR or a spreadsheet",
    .example = "drove export model.drove --format csv -o weights.csv\n"
               "drove export model.drove --format liblinear -o model.liblinear",
    .description = "The model's scaling is folded in, so the weights apply to features in the "
                   "data's own units. liblinear-predict gives the same predictions with the "
                   "second form.",
    .flags = flags,
    .run = run,
};
