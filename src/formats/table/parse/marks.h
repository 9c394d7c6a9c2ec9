/* Is 1,234 about one, or about a thousand? The column's other numbers decide, then those of the
 * other columns, and last the separator: spreadsheets that write decimal commas separate cells by
 * semicolons. "Other numbers" are all rows in training, and the sample's against a model. */
#ifndef DROVE_FORMATS_TABLE_PARSE_MARKS_H
#define DROVE_FORMATS_TABLE_PARSE_MARKS_H

#include "formats/table/table.h"

/* The first number of its kind that a worker found in a column. */
struct mark_sighting {
    size_t line;
    size_t place;
    struct number number;
    char text[MAX_SHOWN + 1];
};

/* Takes note of the marks that the sample's numbers prove in a column. */
void drove_table_sample_marks(struct table *table, size_t place);

/* The decimal mark by which to read a number. Any worker may ask. */
unsigned drove_table_mark_of(const struct table *table, size_t place, const struct number *number);

/* Warns of a guess, and fails if the column contradicts itself. Call it in file order. */
bool drove_table_check_marks(struct table *table, const struct mark_sighting *sighting,
                             drove_error *error);

#endif
