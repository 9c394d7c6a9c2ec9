/* Where the words and lines of LIBSVM text end. */
#ifndef DROVE_FORMATS_LIBSVM_WORDS_H
#define DROVE_FORMATS_LIBSVM_WORDS_H

#include "formats/io/text.h"

static inline bool ends_row(char c)
{
    return is_line_end(c) || c == '#';
}

static inline const char *end_of_word(const char *at, const char *end)
{
    while (at < end && !is_blank(*at) && !is_line_end(*at)) {
        at++;
    }
    return at;
}

#endif
