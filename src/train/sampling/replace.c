/* Each row drawn on its own, with replacement, as the theory of SGD assumes. */
#include "train/sampling/sampling.h"

static void draw(uint64_t key, struct range pool, struct range positions, uint32_t *places)
{
    for (size_t i = 0; i < positions.count; i++) {
        places[i] = (uint32_t)(pool.first + random_below(key, positions.first + i, pool.count));
    }
}

const struct sampling drove_replace = {
    .name = "replace",
    .is_random = true,
    .repeats_rows = true,
    .draw = draw,
};
