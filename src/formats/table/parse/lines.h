/* The lines of a text, ended by LF, CR LF or CR. */
#ifndef DROVE_FORMATS_TABLE_PARSE_LINES_H
#define DROVE_FORMATS_TABLE_PARSE_LINES_H

#include "formats/io/stream.h"
#include "formats/table/parse/cell.h"

#define MAX_RECORD_BYTES ((size_t)256 << 20)

/* Starts as {.stream = stream}, or with drove_lines_of_text. */
struct lines {
    struct stream *stream;
    char *buffer; /* terminated at `end` */
    size_t capacity;
    size_t start; /* of the next line */
    size_t end;
    bool drained;  /* the buffer holds all that is left */
    size_t number; /* of the line last given, from 1 */
};

/* The lines of a copy of `text`. `stream` only names it in messages. */
bool drove_lines_of_text(struct lines *lines, struct stream *stream, struct cell text,
                         drove_error *error);

/* The next line without its end, valid until the next call. At the end its text is NULL. */
bool drove_lines_next(struct lines *lines, struct cell *line, drove_error *error);

void drove_lines_free(struct lines *lines);

#endif
