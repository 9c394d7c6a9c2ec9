/* The first reading of a table, which surveys its columns. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_FIRST_PASS_H
#define DROVE_FORMATS_TABLE_SNIFF_FIRST_PASS_H

#include "formats/table/sniff/survey.h"
#include "formats/table/table.h"

/* Fills surveys[frame.width], each of which has only its first two fields set, and counts the
 * table's rows. Leaves the stream at its start. */
bool drove_table_survey(struct table *table, const enum role *roles, struct survey *surveys,
                        drove_error *error);

#endif
