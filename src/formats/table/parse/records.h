/* Cuts lines into records of cells. A record is one line, or more where a quoted cell goes on. */
#ifndef DROVE_FORMATS_TABLE_PARSE_RECORDS_H
#define DROVE_FORMATS_TABLE_PARSE_RECORDS_H

#include "base/error.h"
#include "formats/table/parse/cell.h"

#include <csv.h>
#include <math.h>

#define MAX_COLUMNS ((size_t)1000000)
#define MAX_RECORD_BYTES ((size_t)256 << 20)

/* A separator is a character. These three stand for something else. */
#define SEPARATOR_BLANKS ' '  /* any run of spaces and tabs */
#define SEPARATOR_COLONS ':'  /* "::" */
#define SEPARATOR_NONE '\x1F' /* one column */

struct record {
    struct cell *cells;
    size_t count;  /* 0 at the end of the text */
    size_t extent; /* the cells up to the last that is not empty */
    size_t line;   /* where it starts */
    char first_byte;
    struct cell quoted_text; /* as in the file, if it has quotes; else empty */

    /* NULL for a file's record. Else [count]: NaN, or a caller's number, whose cell is empty. */
    const double *numbers;
};

struct records {
    const char *path;
    char separator;
    struct cell rest; /* the lines that have not been read */
    size_t next_line;

    struct record record;    /* the one last read; blank lines and rows of empty cells give none */
    size_t empty_line;       /* of the first row of empty cells, such as ",,", or 0 */
    size_t first_noted_line; /* such rows above it do not count */
    bool is_too_wide;        /* the failure was a row of more than MAX_COLUMNS */
    size_t cells_capacity;

    /* For records with quotes. */
    struct csv_parser parser;
    char *unquoted; /* their cells, end to end */
    size_t unquoted_size;
    size_t unquoted_capacity;
    bool complete;
    bool failed;
    drove_error *error;
};

/* `text` is whole lines, writable, and has a zero byte somewhere after it. */
void drove_records_open(struct records *records, const char *path, char separator, struct cell text,
                        size_t first_line);

/* The length of whole lines of text up to the end of their last whole record. `continues` says that
 * they start inside a quoted cell. */
size_t drove_whole_records(struct cell text, char separator, bool continues);

bool drove_records_next(struct records *records, drove_error *error);

/* Reads the record that starts with `line`, which must be writable and followed by its line end or
 * a zero byte. An empty line gives a record of extent 0. */
bool drove_records_cut(struct records *records, struct cell line, size_t number,
                       drove_error *error);

/* Harmless on {0}. */
void drove_records_close(struct records *records);

/* A copy that outlives the next read. Its cells are one block, for the caller to free. */
bool drove_record_copy(struct record *copy, const struct record *record, drove_error *error);

/* Empty beyond the record's end. */
static inline struct cell cell_at(const struct record *record, size_t column)
{
    return column < record->count ? record->cells[column] : (struct cell){"", 0};
}

/* Whether every cell of the record that has this text has it in quotes. */
bool drove_record_quotes(const struct record *record, struct cell text);

static inline bool holds_given_number(const struct record *record, size_t column)
{
    return record->numbers != NULL && !isnan(record->numbers[column]);
}

/* How many cells are not empty. */
size_t drove_record_filled(const struct record *record);

bool drove_records_equal(const struct record *a, const struct record *b);

/* Empty cells past the last column do not count. */
static inline bool record_fits(const struct record *record, size_t width)
{
    return record->count >= width && record->extent <= width;
}

/* Whether the line is a comment, a rule like "---|---" or a code fence, in a table of `width`
 * columns. */
bool drove_record_is_decoration(const struct record *record, size_t width);

#endif
