/* The rows of a table, read in parallel: each of the right width, and none that is not data. */
#ifndef DROVE_FORMATS_TABLE_PARSE_ROWS_H
#define DROVE_FORMATS_TABLE_PARSE_ROWS_H

#include "formats/table/table.h"

/* What a visitor needs of a column. A caller's numbers are turned into text only where it must. */
enum cell_use {
    CELL_UNUSED,
    CELL_AS_NUMBER,
    CELL_AS_TEXT,
};

/* As a text_parser, but for rows. `worker` goes up to and including `table->plan.workers`: that
 * last one is the leader's, for a row that had to wait for the blocks after it. */
struct row_visitor {
    bool (*take)(void *context, size_t worker, const struct record *row, drove_error *error);
    bool (*place)(void *context, size_t worker, const struct text_block *block, drove_error *error);
    void (*store)(void *context, size_t worker);
    bool (*end_batch)(void *context, drove_error *error);

    /* Fills uses[frame.width], which starts as CELL_UNUSED. */
    void (*list_uses)(const void *context, enum cell_use *uses);
};

/* Lines that were not taken for rows, and that the user should hear of. 0 stands for none. */
struct skipped_lines {
    size_t footer;        /* where the notes or totals below the table start */
    size_t empty_row;     /* the first row of empty cells that has a row below it */
    size_t first_comment; /* of those that are as wide as a row */
    size_t comments;
};

/* The stream stands at its start. */
bool drove_table_read_rows(const struct table *table, const struct row_visitor *visitor,
                           void *context, struct skipped_lines *skipped, drove_error *error);

#endif
