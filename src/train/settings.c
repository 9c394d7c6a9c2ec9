#include "train/settings.h"

#include "train/modes/mode.h"

#include <math.h>

const char *const drove_reduction_words[] = {"ordered", "clause", NULL};
const char *const drove_scale_words[] = {"auto", "none", "standard", "maxabs", NULL};

const struct optimizer drove_lbfgs_optimizer = {.name = "lbfgs"};

struct train_settings drove_default_settings(void)
{
    return (struct train_settings){
        .objective = {.l2 = NAN},
        .steps = {.rate = NAN, .momentum = NAN, .sampling = &drove_shuffle, .seed = 1},
        .stop = {.max_seconds = NAN, .target_loss = NAN},
        .parallel = {.mode = &drove_sync, .hot = HOT_AUTO},
    };
}
