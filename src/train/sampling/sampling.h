/* A way to order the rows of an epoch. */
#ifndef DROVE_TRAIN_SAMPLING_SAMPLING_H
#define DROVE_TRAIN_SAMPLING_SAMPLING_H

#include "base/random.h"
#include "base/sizes.h"

#include <stdbool.h>

struct sampling {
    const char *name;
    bool is_random;
    bool repeats_rows; /* an epoch may meet a row twice, and miss another */

    /* Writes to places[positions.count] the places, within `pool`, that come at these positions of
     * it. They depend on the key and the position alone. */
    void (*draw)(uint64_t key, struct range pool, struct range positions, uint32_t *places);

    /* Optional, where `draw` reads one permutation of the pool: that permutation. */
    struct permutation (*order)(uint64_t key, size_t count);

    /* Optional: the share of the rows, the easiest, that an epoch draws from; see row_pool.h. */
    double (*pool_share)(size_t epoch, size_t epochs);
};

extern const struct sampling drove_shuffle;
extern const struct sampling drove_replace;
extern const struct sampling drove_file_order;

/* Ends with NULL. */
extern const struct sampling *const drove_samplings[];

#endif
