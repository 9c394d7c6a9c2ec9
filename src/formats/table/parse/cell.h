/* One field of a record, and the tests on its text that do not depend on the locale. */
#ifndef DROVE_FORMATS_TABLE_PARSE_CELL_H
#define DROVE_FORMATS_TABLE_PARSE_CELL_H

#include "base/sizes.h"
#include "formats/io/digits.h"

#include <stdbool.h>
#include <string.h>

/* Valid UTF-8 with no padding. It is not terminated. */
struct cell {
    const char *text;
    size_t length;
};

#define MAX_SHOWN 60

/* The arguments of "%.*s" in a message. */
#define SHOW(cell) drove_cell_shown_length(cell), (cell).text

static inline struct cell cell_of(const char *text)
{
    return (struct cell){text, strlen(text)};
}

static inline struct cell cell_from(struct cell cell, size_t start)
{
    return (struct cell){cell.text + start, cell.length - start};
}

static inline bool cells_equal(struct cell a, struct cell b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool cell_holds(struct cell cell, char byte)
{
    return memchr(cell.text, byte, cell.length) != NULL;
}

static inline bool is_capital(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static inline bool is_letter(char byte)
{
    return is_capital(byte) || (byte >= 'a' && byte <= 'z');
}

static inline bool is_visible_ascii(char byte)
{
    return (unsigned char)byte > ' ' && (unsigned char)byte < 0x80;
}

/* Lists are strings of lower-case entries, each closed by a bar: "yes|no|". These three ignore the
 * case of ASCII letters. */
bool drove_cell_is_one_of(struct cell cell, const char *list);

/* Removes the first entry that the cell starts or ends with, and says whether there was one. */
bool drove_cell_strip_prefix(struct cell *cell, const char *list);
bool drove_cell_strip_suffix(struct cell *cell, const char *list);

/* Without spaces, tabs, no-break spaces and stray byte-order marks at either end. */
struct cell drove_cell_trim(struct cell cell);

/* "12.0" as "12", which is how a column of codes comes back from a data frame. */
struct cell drove_cell_without_zero_fraction(struct cell cell);

/* At most MAX_SHOWN bytes of the first line, cut between characters. */
int drove_cell_shown_length(struct cell cell);

#endif
