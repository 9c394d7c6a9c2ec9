#include "train/sampling/sampling.h"

/* One line a way to sample: the name of its descriptor. */
#define SAMPLINGS(X)    \
    X(drove_shuffle)    \
    X(drove_replace)    \
    X(drove_file_order) \
    X(drove_curriculum)

#define DECLARE(name) extern const struct sampling name;
#define POINT_TO(name) &(name),

SAMPLINGS(DECLARE)

const struct sampling *const drove_samplings[] = {SAMPLINGS(POINT_TO) NULL};
