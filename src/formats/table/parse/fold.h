/* Keys that are equal for texts that a person would call the same. */
#ifndef DROVE_FORMATS_TABLE_PARSE_FOLD_H
#define DROVE_FORMATS_TABLE_PARSE_FOLD_H

#include "base/names.h"
#include "formats/table/parse/cell.h"

/* Each ignores full-width forms, a final period, and whether "é" is one character or two. */
enum folding {
    FOLD_ANY_CASE,     /* and the case of each letter, in Latin, Greek and Cyrillic */
    FOLD_NAME,         /* the same, and spaces, underscores, hyphens and points */
    FOLD_REGULAR_CASE, /* and whether it is in lower, upper or title case, in any script */
};

/* Room for one key. Starts as {0}; free `text` afterwards. */
struct key_buffer {
    void *text;
    size_t capacity;
};

/* Finds numbers by the key of a text. Starts as {0}, or as {.folding = FOLD_NAME}. */
struct folded_index {
    enum folding folding;
    struct names keys;
    uint32_t *numbers; /* [keys.count] */
    size_t numbers_capacity;
    struct key_buffer key;
};

/* Where the number for the text's key is kept, NO_NAME for a new key. Valid until the next call. */
uint32_t *drove_folded_slot(struct folded_index *index, struct cell text, drove_error *error);

/* Sets `number`, to NO_NAME if the key is not there. */
bool drove_folded_find(struct folded_index *index, struct cell text, uint32_t *number,
                       drove_error *error);

/* The same for workers that share the index, each with a buffer of its own. */
bool drove_folded_search(const struct folded_index *index, struct cell text, struct key_buffer *key,
                         uint32_t *number, drove_error *error);

void drove_folded_free(struct folded_index *index);

#endif
