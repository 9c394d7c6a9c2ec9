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

static inline const char *next_line(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at)) {
        at++;
    }
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n') {
        return at + 2;
    }
    return at + (at < end);
}

/* Files that were joined end to end can have a byte-order mark at the start of any line. */
static inline const char *skip_mark(const char *line, const char *end)
{
    const ptrdiff_t mark = sizeof BYTE_ORDER_MARK - 1;

    return end - line >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0 ? line + mark : line;
}

/* The length of the text up to its first byte that is zero or not UTF-8. */
size_t drove_sound_length(const char *text, size_t length);

enum flaw {
    NO_FLAW,
    FLAW_ZERO_BYTE,
    FLAW_ENCODING,
};

/* The lines above the first that is not UTF-8 text. */
struct text_check {
    size_t length;
    size_t lines;
    enum flaw flaw; /* of the next line */
};

/* The text is whole lines. */
struct text_check drove_check_text(const char *text, size_t length);

/* Says that a line is not text in `encoding`, which is NULL for UTF-8. */
void drove_fail_flaw(drove_error *error, const char *path, size_t line, enum flaw flaw,
                     const char *encoding);

/* How many bytes of a word to quote in a message: at most 40, and no part of a character. */
int drove_quoted_length(const char *text, size_t length);

#endif
