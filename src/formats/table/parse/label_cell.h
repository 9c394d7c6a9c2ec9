/* Brings the cells of a label column into the spelling that labels.h expects: plain numbers, and
 * one letter case for each word. */
#ifndef DROVE_FORMATS_TABLE_PARSE_LABEL_CELL_H
#define DROVE_FORMATS_TABLE_PARSE_LABEL_CELL_H

#include "formats/table/table.h"

/* Starts as {0}. */
struct label_speller {
    struct folded_index index;
    struct names words;
    bool has_warned;
    char plain[MAX_PLAIN_NUMBER];
};

/* Makes the model's classes the right spellings. */
bool drove_speller_adopt(struct label_speller *speller, const struct names *classes,
                         drove_error *error);

/* `*label` is valid until the next call. */
bool drove_speller_spell(struct label_speller *speller, struct table *table,
                         const struct record *row, size_t place, struct cell *label,
                         drove_error *error);

void drove_speller_free(struct label_speller *speller);

#endif
