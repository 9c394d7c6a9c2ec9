#include "cli/commands/studies.h"

#include "cli/output/json.h"
#include "cli/output/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool load_subject(struct subject *subject, const struct arguments *arguments, drove_error *error)
{
    *subject = (struct subject){0};
    return drove_data_read(&subject->data, arguments->operands[0], NULL, arguments->options,
                           error) == DROVE_OK &&
           drove_inputs_prepare(&subject->inputs, arguments->options, subject->data, NULL, error);
}

void free_subject(struct subject *subject)
{
    drove_inputs_free(&subject->inputs);
    drove_data_destroy(subject->data);
}

struct grid grid_of_lists(const struct arguments *arguments, size_t least)
{
    struct grid grid = {0};

    for (size_t i = 0; i < arguments->list_count; i++) {
        const struct option_list *list = &arguments->lists[i];

        if (list->count >= least) {
            grid.axes[grid.count++] =
                (struct axis){list->option->name, list->count, (const char *const *)list->values};
        }
    }
    return grid;
}

json_t *json_option(const char *text)
{
    char *end = NULL;
    const double number = text != NULL ? strtod(text, &end) : NAN;

    /* A seed can have more digits than a double keeps. */
    return fabs(number) < 0x1p53 && end != text && *end == '\0' ? json_figure(number)
                                                                : json_text(text);
}

void tell_runs(size_t finished_runs, size_t runs)
{
    print_status("%zu of %zu runs", finished_runs, runs);
}

const char *outcome_name(const drove_error *outcome)
{
    if (outcome->status == DROVE_OK) {
        return "ok";
    }
    return outcome->status == DROVE_DIVERGED ? "diverged" : "refused";
}

void write_shell_word(FILE *file, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";

    if (*word != '\0' && word[strspn(word, plain)] == '\0') {
        fputs(word, file);
        return;
    }

    fputc('\'', file);
    for (; *word != '\0'; word++) {
        if (*word == '\'') {
            fputs("'\\''", file);
        } else {
            fputc(*word, file);
        }
    }
    fputc('\'', file);
}
