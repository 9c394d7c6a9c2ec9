#include "train/modes/mode.h"

#include <string.h>

/* One line a mode: the name of its descriptor. */
#define MODES(X)     \
    X(drove_sync)    \
    X(drove_hogwild) \
    X(drove_locked)  \
    X(drove_local)   \
    X(drove_downpour)

#define DECLARE(name) extern const struct mode name;
#define POINT_TO(name) &(name),

MODES(DECLARE)

const struct mode *const drove_modes[] = {MODES(POINT_TO) NULL};

_Static_assert(COUNT_OF(drove_modes) <= MAX_MODES, "raise MAX_MODES");

const struct mode *drove_mode_named(const char *name)
{
    const struct mode *const *mode = drove_modes;

    while (*mode != NULL && strcmp((*mode)->name, name) != 0) {
        mode++;
    }
    return *mode;
}
