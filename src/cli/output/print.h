/* Printing. Results go to standard output, and all else to standard error. Among
 * ranks, only the first prints. */
#ifndef DROVE_CLI_OUTPUT_PRINT_H
#define DROVE_CLI_OUTPUT_PRINT_H

#include "base/error.h"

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

#endif
