/* Finding the category, or the class, that a cell spells. */
#ifndef DROVE_FORMATS_TABLE_PARSE_CATEGORIES_H
#define DROVE_FORMATS_TABLE_PARSE_CATEGORIES_H

#include "data/schema.h"
#include "formats/table/parse/fold.h"

/* Set the first three and leave the rest 0. Once built, any number of workers may search it. */
struct category_index {
    const struct names *names;
    enum case_rule rule;
    bool holds_labels;
    struct folded_index folded;
};

/* Whether another spelling can stand for the text. Where letters are the classes, "a" is not "A".
 */
bool drove_may_merge(struct cell text, enum case_rule rule, bool is_label);

static inline enum folding folding_of(enum case_rule rule)
{
    return rule == CASE_ANY ? FOLD_ANY_CASE : FOLD_REGULAR_CASE;
}

bool drove_categories_index(struct category_index *index, drove_error *error);

/* The number of the name that the cell is, letter for letter; else NO_NAME. */
static inline uint32_t find_exact_category(const struct category_index *index, struct cell cell)
{
    cell = drove_cell_without_zero_fraction(cell);
    return drove_names_find(index->names, cell.text, cell.length);
}

/* Sets `number` to that of the one name of which the cell is another spelling, else to NO_NAME. */
bool drove_categories_find_similar(const struct category_index *index, struct cell cell,
                                   struct key_buffer *key, uint32_t *number, drove_error *error);

/* Warns that each of the `spellings` was read as one of the index's names. */
bool drove_categories_warn_of_merges(const struct category_index *index,
                                     const struct names *spellings, const char *path,
                                     const char *column, const struct warnings *warnings,
                                     drove_error *error);

#endif
