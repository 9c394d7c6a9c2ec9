/* Lines and encodings. A line ends with LF, CR LF or a lone CR. */
#ifndef DROVE_FORMATS_IO_TEXT_H
#define DROVE_FORMATS_IO_TEXT_H

#include "base/error.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Files that were joined end to end can have a byte-order mark at the start of any line. */
static inline const char *skip_mark(const char *line, const char *end)
{
    const ptrdiff_t mark = sizeof BYTE_ORDER_MARK - 1;

    return end - line >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0 ? line + mark : line;
}

/* Sets `*sound` to the length of the text up to its first byte that is zero or not UTF-8. */
bool drove_check_utf8(const char *text, size_t length, size_t *sound, drove_error *error);

/* Says that a line is not text in `encoding`, which is NULL for UTF-8. */
void drove_fail_encoding(drove_error *error, const char *path, size_t line, const char *encoding);

/* Says that a line holds a zero byte, which no text does. */
void drove_fail_zero_byte(drove_error *error, const char *path, size_t line);

/* How many bytes of a word to quote in a message: at most 40, and no part of a character. */
int drove_quoted_length(const char *text, size_t length);

#endif
