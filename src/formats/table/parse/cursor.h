/* The rows of a table, one at a time: each of the right width, and none that is not data. */
#ifndef DROVE_FORMATS_TABLE_PARSE_CURSOR_H
#define DROVE_FORMATS_TABLE_PARSE_CURSOR_H

#include "formats/table/sniff/frame.h"

struct cursor {
    const struct frame *frame;
    const char *path;
    struct records records;

    struct record total; /* a copy of the first row that starts with "Total" */
    bool is_ahead;       /* `records` already holds the next row */
    size_t footer_line;  /* where the notes or totals below the table start, or 0 */
    size_t gap_line;     /* a row of empty cells that was skipped before some row, or 0 */
};

/* The stream stands at its start. */
void drove_cursor_open(struct cursor *cursor, const struct frame *frame, struct stream *stream);

/* The row is valid until the next call, and NULL at the end. */
bool drove_cursor_next(struct cursor *cursor, const struct record **row, drove_error *error);

void drove_cursor_close(struct cursor *cursor);

#endif
