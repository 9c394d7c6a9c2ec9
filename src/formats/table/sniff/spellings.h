/* Which spellings in a column are one value. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_SPELLINGS_H
#define DROVE_FORMATS_TABLE_SNIFF_SPELLINGS_H

#include "data/schema.h"
#include "formats/table/sniff/survey.h"

/* Leaves the survey's values in the order of the file, each under its first spelling. Spellings
 * stay apart if merging them would leave the column one value. Sets `fits_case_any`. */
bool drove_merge_spellings(struct survey *survey, enum case_rule rule, bool is_label,
                           drove_error *error);

#endif
