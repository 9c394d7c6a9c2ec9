#include "data/conform.h"

void drove_warn_unseen(const struct unseen *unseen, const char *path,
                       const struct warnings *warnings)
{
    if (unseen->values > 0) {
        drove_warn(warnings, "%s: ignored %zu value%s of features that the model never saw", path,
                   unseen->values, unseen->values == 1 ? "" : "s");
    }
    if (unseen->labels > 0) {
        drove_warn(warnings,
                   "%s: %zu row%s a class that the model never saw; such rows count as wrong and "
                   "are left out of the loss",
                   path, unseen->labels, unseen->labels == 1 ? " has" : "s have");
    }
}
