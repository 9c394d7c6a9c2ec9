/* Numbers as people and spreadsheets write them: 1,234.5 and 1.234,5 and 1 234,5; 12%, $3, (4),
 * 5- and the typographic minus. A percentage keeps its figure: 12% is 12. */
#ifndef DROVE_FORMATS_TABLE_PARSE_NUMBER_H
#define DROVE_FORMATS_TABLE_PARSE_NUMBER_H

#include "formats/table/parse/cell.h"

/* Decimal marks, as bits of a set. */
enum {
    MARK_POINT = 1,
    MARK_COMMA = 2,
};

#define MAX_PLAIN_NUMBER 400

struct number {
    float value;

    /* The decimal mark that this spelling proves: "0,5" and "1.234.567" both prove the comma. */
    unsigned char proves;

    /* The mark in "1,234" or "1.234". `value` takes it as decimal; it may group thousands. */
    unsigned char doubtful;
};

bool drove_number_read(struct cell cell, struct number *number);

/* Whether it is a number as C spells it, which is sooner told than read. */
bool drove_is_plain_number(struct cell cell);

/* A cell that is a number as C would spell it, given its decimal mark: the cell itself, or `plain`.
 */
struct cell drove_number_plain(struct cell cell, unsigned mark, char plain[MAX_PLAIN_NUMBER]);

/* The same as a value. */
float drove_number_value(struct cell cell, unsigned mark);
double drove_number_double(struct cell cell, unsigned mark);

#endif
