/* Every row once, in a new random order each epoch. */
#include "train/sampling/sampling.h"

static void draw(uint64_t key, struct range pool, struct range positions, uint32_t *places)
{
    const struct permutation order = drove_permutation(key, pool.count);

    drove_permute_many(&order, positions.first - pool.first, positions.count, places);
    for (size_t i = 0; i < positions.count; i++) {
        places[i] += (uint32_t)pool.first;
    }
}

const struct sampling drove_shuffle = {
    .name = "shuffle",
    .is_random = true,
    .draw = draw,
    .order = drove_permutation,
};
