/* The two halves of drove inspect. */
#ifndef DROVE_CLI_COMMANDS_INSPECT_H
#define DROVE_CLI_COMMANDS_INSPECT_H

#include "cli/command.h"

#include <jansson.h>

bool inspect_data(const struct arguments *arguments, drove_error *error);
bool inspect_model(const struct arguments *arguments, drove_error *error);

/* One line of either report: a name, and a value in a column of its own. */
void print_fact(const char *name, const char *format, ...) PRINTF_LIKE(2);

/* A table's columns with their kinds, and none for other data. */
json_t *json_columns(const struct schema *schema);
void print_columns(const struct schema *schema);

#endif
