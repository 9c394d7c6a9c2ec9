/* The results of --json. */
#ifndef DROVE_CLI_OUTPUT_JSON_H
#define DROVE_CLI_OUTPUT_JSON_H

#include "base/error.h"

#include <jansson.h>

/* null if not finite, and an integer if whole. */
json_t *json_figure(double number);

/* null for NULL. Text that is not UTF-8 has its high bytes replaced. */
json_t *json_text(const char *text);

/* An object with the report's names as keys. */
json_t *json_report(const drove_report *report);

/* Prints the result as one line, and releases it. NULL counts as memory having run out. */
bool print_json(json_t *result, drove_error *error);

#endif
