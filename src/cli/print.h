/* What the program says. Results go to standard output, and all else to standard error. Among
 * ranks, only the first speaks. */
#ifndef DROVE_CLI_PRINT_H
#define DROVE_CLI_PRINT_H

#include "base/error.h"

#include <jansson.h>

/* One line on standard error, unless --quiet. */
void print_note(const char *format, ...) PRINTF_LIKE(1);

/* "drove: warning: ...", also with --quiet. */
void print_warning(const char *format, ...) PRINTF_LIKE(1);

void print_failure(const drove_error *error);

/* On a terminal, a line that the next one replaces. Otherwise, and with --quiet, nothing. */
void print_status(const char *format, ...) PRINTF_LIKE(1);
void clear_status(void);
bool shows_status(void);
size_t status_width(void);

void set_quiet(bool quiet);

/* Fails if any write to standard output has. */
bool flush_results(drove_error *error);

/* null if not finite, and an integer if whole. */
json_t *json_figure(double number);

/* null for NULL. Text that is not UTF-8 has its high bytes replaced. */
json_t *json_text(const char *text);

/* An object with the report's names as keys. */
json_t *json_report(const drove_report *report);

/* Prints the result as one line, and releases it. NULL counts as memory having run out. */
bool print_json(json_t *result, drove_error *error);

#endif
