/* Keys that are equal for texts that a person would call the same. */
#ifndef DROVE_FORMATS_TABLE_PARSE_FOLD_H
#define DROVE_FORMATS_TABLE_PARSE_FOLD_H

#include "base/names.h"
#include "formats/table/parse/cell.h"

enum folding {
    FOLD_VALUE, /* letter case, full-width forms, "é" in one character or two, a final period */
    FOLD_NAME,  /* the same, and spaces, underscores, hyphens and points are left out */
};

/* Finds numbers by the key of a text. Starts as {0}, or as {.folding = FOLD_NAME}. */
struct folded_index {
    enum folding folding;
    struct names keys;
    uint32_t *numbers; /* [keys.count] */
    size_t numbers_capacity;
    char *key; /* room for the key in hand */
    size_t key_capacity;
};

/* Where the number for the text's key is kept, NO_NAME for a new key. Valid until the next call. */
uint32_t *drove_folded_slot(struct folded_index *index, struct cell text, drove_error *error);

/* Sets `number`, to NO_NAME if the key is not there. */
bool drove_folded_find(struct folded_index *index, struct cell text, uint32_t *number,
                       drove_error *error);

void drove_folded_free(struct folded_index *index);

#endif
