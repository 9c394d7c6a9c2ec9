#include "formats/labels/unlabelled.h"

void drove_unlabelled_add(struct unlabelled_rows *rows, struct unlabelled_rows more)
{
    if (more.count > 0 && (rows->count == 0 || more.first_line < rows->first_line)) {
        rows->first_line = more.first_line;
    }
    rows->count += more.count;
}

bool drove_unlabelled_report(struct unlabelled_rows rows, size_t kept, const char *path,
                             const char *what, const struct warnings *warnings, drove_error *error)
{
    if (rows.count > 0 && kept == 0) {
        return FAIL_AT(error, path, rows.first_line, "the %s is missing here, and in every row",
                       what);
    }
    if (rows.count > 0) {
        drove_warn(warnings,
                   "%s: %zu row%s left out, since the %s is missing; the first is in line %zu",
                   path, rows.count, rows.count == 1 ? " is" : "s are", what, rows.first_line);
    }
    return true;
}
