/* Data sets as text, so that a test can state the rows that it expects. */
#ifndef DROVE_TESTS_DATASETS_H
#define DROVE_TESTS_DATASETS_H

#include "formats/read.h"
#include "support/support.h"

/* One line a row, in the user's terms: the label if there is one, then "name:value" for each
 * stored entry of a sparse row, or each value of a dense one. For the caller to free. */
char *rows_as_text(const struct schema *schema, const struct rows *rows);

void assert_rows(const struct schema *schema, const struct rows *rows, const char *expected);

/* The classes, with a space after each. Valid until the next call. */
const char *classes_as_text(const struct schema *schema);

/* In these, NULL settings are the defaults and a NULL schema is learnt. */
struct dataset read_dataset(const char *path, const struct read_settings *settings,
                            const struct schema *schema);
void assert_reads_as(const char *path, const struct read_settings *settings,
                     const struct schema *schema, const char *expected);
void assert_read_fails(const char *path, const struct read_settings *settings,
                       const struct schema *schema, const char *part_of_message);

/* The rows that a sink receives, as text for the caller to free, and in how many batches. */
char *streamed_as_text(struct read_request request, size_t *batches);

#endif
