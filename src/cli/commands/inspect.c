#include "cli/commands/inspect.h"

#include "cli/output/json.h"
#include "store/model_file.h"

#include <stdarg.h>
#include <stdio.h>

#define COLUMNS_SHOWN 30

static const struct flag flags[] = {
    {"top", "N", "how many of a model's heaviest weights to show (default: 10)"},
    {NULL, NULL, NULL},
};

static const char *const column_kinds[] = {
    [COLUMN_NUMBER] = "number", [COLUMN_CATEGORY] = "category", [COLUMN_LABEL] = "label",
    [COLUMN_WEIGHT] = "weight", [COLUMN_IGNORED] = "left out",  [COLUMN_TEXT] = "text",
};

void print_fact(const char *name, const char *format, ...)
{
    va_list arguments;

    printf("%-19s ", name);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

json_t *json_columns(const struct schema *schema)
{
    json_t *columns = json_array();

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        json_array_append_new(columns, json_pack("{so ss sI}", "name", json_text(column->name),
                                                 "kind", column_kinds[column->kind], "categories",
                                                 (json_int_t)column->categories.count));
    }
    return columns;
}

static void print_derived(const struct schema *schema)
{
    const struct derived *derived = &schema->derived;

    if (derived->crosses.count > 0) {
        print_fact("crosses", "%zu, with %zu pairs of categories", derived->crosses.count,
                   derived->crossed.count);
    }
    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[i];

        print_fact(i == 0 ? "vocabulary" : "", "%s: %zu words and %zu n-grams",
                   schema->columns[vocabulary->column].name, vocabulary->words.count,
                   vocabulary->ngrams.count);
    }
}

/* Of a wide table, the first columns and the label. */
void print_columns(const struct schema *schema)
{
    size_t hidden = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        const char *name = i == 0 ? "columns" : "";

        if (i >= COLUMNS_SHOWN && column->kind != COLUMN_LABEL) {
            hidden++;
        } else if (column->kind == COLUMN_CATEGORY) {
            print_fact(name, "%s: %zu categories", column->name, column->categories.count);
        } else {
            print_fact(name, "%s: %s", column->name, column_kinds[column->kind]);
        }
    }
    if (hidden > 0) {
        print_fact("", "and %zu more", hidden);
    }
    print_derived(schema);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    if (drove_is_model_file(arguments->operands[0])) {
        return inspect_model(arguments, error);
    }
    if (flag_text(arguments, "top") != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "--top applies to a model, and %s is not one",
                    arguments->operands[0]);
    }
    return inspect_data(arguments, error);
}

const struct command inspect_command = {
    .name = "inspect",
    .operands = {"DATA|MODEL"},
    .summary = "say what is in a data set or a model, and how to train on the data",
    .example = "drove inspect train.svm --scale none\n"
               "drove inspect model.drove --top 20",
    .description = "For data: sizes, labels, memory, curvature, gradient noise and how often rows "
                   "share features, and a command to train with. For a model: its schema, its "
                   "options and its heaviest weights.",
    .use = IN_INSPECT,
    .flags = flags,
    .run = run,
};
