/* What inspect, tune and scale share. */
#ifndef DROVE_CLI_COMMANDS_STUDIES_H
#define DROVE_CLI_COMMANDS_STUDIES_H

#include "api/handles.h"
#include "cli/command.h"
#include "study/tune/grid.h"

#include <jansson.h>
#include <stdio.h>

/* The first operand, read once, and the job that the options make of it. */
struct subject {
    drove_data *data;
    struct inputs inputs;
};

/* Free the subject also after a failure. */
bool load_subject(struct subject *subject, const struct arguments *arguments, drove_error *error);
void free_subject(struct subject *subject);

/* An axis for each option that was given at least `least` values. */
struct grid grid_of_lists(const struct arguments *arguments, size_t least);

/* An option's value: a number if that is what its text holds, and null for NULL. */
json_t *json_option(const char *text);

/* Shows how far a study has come. */
void tell_runs(size_t finished_runs, size_t runs);

/* "ok", "diverged" or "refused". */
const char *outcome_name(const drove_error *outcome);

/* One word of a shell command, quoted if it needs to be. */
void write_shell_word(FILE *file, const char *word);

#endif
