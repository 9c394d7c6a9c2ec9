/* Rows that are left out because their label or rating is missing. */
#ifndef DROVE_FORMATS_LABELS_UNLABELLED_H
#define DROVE_FORMATS_LABELS_UNLABELLED_H

#include "base/error.h"

struct unlabelled_rows {
    size_t count;
    size_t first_line;
};

void drove_unlabelled_add(struct unlabelled_rows *rows, struct unlabelled_rows more);

/* Warns of them, or fails if no row was kept. `what` is "label" or "rating". */
bool drove_unlabelled_report(struct unlabelled_rows rows, size_t kept, const char *path,
                             const char *what, const struct warnings *warnings, drove_error *error);

#endif
