/* --help, and the description of a command's options that it shares with the man page. */
#ifndef DROVE_CLI_OUTPUT_HELP_H
#define DROVE_CLI_OUTPUT_HELP_H

#include "cli/command.h"

#include <stdio.h>

#define PROGRAM_SUMMARY "train models by stochastic gradient descent on every core"

struct help_entry {
    const char *group;
    char usage[64]; /* "--l2 X" */
    char text[512]; /* with the choices and the default */
};

/* The command's own flags, its options from the library's table, and what every command takes.
 * Returns how many. */
#define MAX_HELP_ENTRIES (MAX_FLAGS + MAX_OPTIONS + 2)
size_t list_help_entries(const struct command *command, struct help_entry *entries);

void print_overview(FILE *file);
void print_command_help(const struct command *command);

#endif
