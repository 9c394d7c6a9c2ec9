/* What one cell holds, judged by its text alone. */
#ifndef DROVE_FORMATS_TABLE_PARSE_CONTENT_H
#define DROVE_FORMATS_TABLE_PARSE_CONTENT_H

#include "formats/table/parse/number.h"

enum content {
    CONTENT_MISSING,     /* empty, NA, ?, NaN, null, a spreadsheet's error */
    CONTENT_PLACEHOLDER, /* "-" or "None": missing among numbers, but a word among words */
    CONTENT_NUMBER,      /* also "inf", whose value is not finite */
    CONTENT_BOOLEAN,     /* true or false, with the value 1 or 0 */
    CONTENT_DATE,        /* or a time of day */
    CONTENT_MEASURE,     /* a number in other text: "3 kg", "tensor(0.5)", "1.5D+01" */
    CONTENT_WORD,
    CONTENT_KINDS,
};

enum content drove_content_of(struct cell cell, struct number *number);

bool drove_is_missing(struct cell cell);

/* Whether a row with this first cell may hold the sums of the rows above it. */
static inline bool names_totals(struct cell cell)
{
    return cell.length > 0 && is_letter(cell.text[0]) &&
           drove_cell_is_one_of(cell, "total|totals|total:|grand total|sum|");
}

#endif
