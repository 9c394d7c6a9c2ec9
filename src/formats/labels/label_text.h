/* What the text of a label says, and which texts are one class. */
#ifndef DROVE_FORMATS_LABELS_LABEL_TEXT_H
#define DROVE_FORMATS_LABELS_LABEL_TEXT_H

#include "data/classes.h"

enum label_kind {
    LABEL_NUMBER,
    LABEL_WORD,
    LABEL_MISSING,  /* empty, ?, NA, N/A or NaN */
    LABEL_INFINITE, /* inf, or too large for a float */
};

/* `*value` is set for a number. */
enum label_kind drove_label_kind(const char *text, size_t length, float *value);

static inline bool label_is_missing(const char *text, size_t length)
{
    float value = 0;

    return (length == 0 || text[length - 1] > '9' || text[length - 1] < '0') &&
           drove_label_kind(text, length, &value) == LABEL_MISSING;
}

/* The one name of all spellings of a number: "+1", "01" and "1.0e0" are "1". A whole number keeps
 * every digit, however many a float would lose. Returns whether the number is whole. */
bool drove_label_plain_name(const char *text, size_t length, float value,
                            char name[NUMBER_NAME_SIZE]);

struct spelling {
    bool is_number;
    float value;
    float target;
};

/* Fills in the classes, and sets the target of each of the texts' spellings to its class.
 * `*task_of_numbers` is what TASK_AUTO would mean if the words were not there. */
bool drove_classes_of_spellings(const struct names *texts, struct spelling *spellings,
                                struct names *classes, enum task *task_of_numbers,
                                drove_error *error);

#endif
