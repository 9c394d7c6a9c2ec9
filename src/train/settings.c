#include "train/settings.h"

#include <math.h>
#include <string.h>

const char *const drove_sampling_words[] = {"shuffle", "replace", "file", NULL};
const char *const drove_reduction_words[] = {"ordered", "clause", NULL};
const char *const drove_scale_words[] = {"auto", "none", "standard", "maxabs", NULL};
const char *const drove_activation_words[] = {"relu", "tanh", NULL};

/* One line a mode: the name of its descriptor. */
#define MODES(X)     \
    X(drove_sync)    \
    X(drove_hogwild) \
    X(drove_locked)  \
    X(drove_local)

#define DECLARE(name) extern const struct mode name;
#define POINT_TO(name) &(name),

MODES(DECLARE)

const struct mode *const drove_modes[] = {MODES(POINT_TO) NULL};

const struct mode *drove_mode_named(const char *name)
{
    const struct mode *const *mode = drove_modes;

    while (*mode != NULL && strcmp((*mode)->name, name) != 0) {
        mode++;
    }
    return *mode;
}

struct train_settings drove_default_settings(void)
{
    return (struct train_settings){
        .objective = {.l2 = NAN},
        .steps = {.rate = NAN, .momentum = NAN, .seed = 1},
        .stop = {.max_seconds = NAN, .target_loss = NAN},
        .parallel = {.mode = &drove_sync, .hot = HOT_AUTO},
    };
}
