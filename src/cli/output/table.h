/* Lists of JSON objects as tables, so that a command builds its result once for every format. */
#ifndef DROVE_CLI_OUTPUT_TABLE_H
#define DROVE_CLI_OUTPUT_TABLE_H

#include <jansson.h>
#include <stdio.h>

#define MAX_TABLE_COLUMNS 80

enum notation {
    AS_TEXT,
    AS_COUNT,
    AS_LOSS,    /* six significant digits */
    AS_FIGURE,  /* three */
    AS_RATIO,   /* two decimals */
    AS_SHARE,   /* three */
    AS_PERCENT, /* of a share, whole */
};

struct table_column {
    const char *key;
    const char *heading;
    enum notation notation;
};

/* Aligned, on standard output. A column with no value in any row is left out. */
void print_table(const struct table_column *columns, size_t count, const json_t *rows);

/* The columns are the first row's keys, but for those of lists. null is an empty field. */
void write_csv(FILE *file, const json_t *rows);

#endif
