#include "base/random.h"

#include <math.h>

/* Box and Muller's transform. */
double drove_random_normal(uint64_t key, uint64_t position)
{
    const double radius = sqrt(-2 * log(1 - random_uniform(key, 2 * position)));

    return radius * cos(2 * M_PI * random_uniform(key, 2 * position + 1));
}

struct permutation drove_permutation(uint64_t key, size_t count)
{
    /* A small square offers few round functions, and takes more rounds to look uniform. */
    return (struct permutation){
        .key = key,
        .count = (uint32_t)count,
        .side = (uint32_t)ceil(sqrt((double)count)),
        .rounds = count < 4096 ? 12 : 4,
    };
}

/* A Feistel network on the cells of a square: each round shifts one coordinate by a random
 * function of the other, which can be undone, so no two cells meet. A result beyond the count
 * goes through again. */
uint32_t drove_permute(const struct permutation *permutation, size_t position)
{
    const uint32_t side = permutation->side;
    uint32_t row = (uint32_t)position / side;
    uint32_t column = (uint32_t)position % side;

    do {
        for (uint64_t round = 0; round < permutation->rounds; round++) {
            const uint32_t shift =
                (uint32_t)random_below(permutation->key, round << 32 | column, side);
            const uint32_t shifted = row + shift;

            row = column;
            column = shifted >= side ? shifted - side : shifted;
        }
    } while (row * side + column >= permutation->count);

    return row * side + column;
}
