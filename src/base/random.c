#include "base/random.h"

#include "base/sizes.h"

#include <math.h>

#define GROUP 32
#define FEWEST_ROUNDS 4 /* any number of them is a multiple of this */

/* Box and Muller's transform. */
double drove_random_normal(uint64_t key, uint64_t position)
{
    const double radius = sqrt(-2 * log(1 - random_uniform(key, 2 * position)));

    return radius * cos(2 * M_PI * random_uniform(key, 2 * position + 1));
}

struct permutation drove_permutation(uint64_t key, size_t count)
{
    /* A Feistel network on a small domain needs more rounds to look uniform. */
    return (struct permutation){
        .key = key,
        .count = (uint32_t)count,
        .side = (uint32_t)ceil(sqrt((double)count)),
        .rounds = count < 4096 ? 3 * FEWEST_ROUNDS : FEWEST_ROUNDS,
    };
}

/* A cell of the square. */
struct cell {
    uint32_t row;
    uint32_t column;
};

static uint32_t draw_shift(const struct permutation *permutation, uint64_t round, uint32_t column)
{
    return (uint32_t)random_below(permutation->key, round << 32 | column, permutation->side);
}

/* One round of a Feistel network: it shifts one coordinate by a random function of the other, which
 * can be undone, so no two cells meet. */
static struct cell shift_by(struct cell cell, uint32_t distance, uint32_t side)
{
    const uint32_t shifted = cell.row + distance;

    return (struct cell){cell.column, shifted >= side ? shifted - side : shifted};
}

static struct cell shift(const struct permutation *permutation, uint64_t round, struct cell cell)
{
    return shift_by(cell, draw_shift(permutation, round, cell.column), permutation->side);
}

/* Cycle walking: a result beyond the count is permuted again. */
uint32_t drove_permute(const struct permutation *permutation, size_t position)
{
    const uint32_t side = permutation->side;
    struct cell cell = {(uint32_t)position / side, (uint32_t)position % side};

    do {
        for (uint64_t round = 0; round < permutation->rounds; round++) {
            cell = shift(permutation, round, cell);
        }
    } while (cell.row * side + cell.column >= permutation->count);

    return cell.row * side + cell.column;
}

/* Each round waits for the one before, so a group of positions takes its rounds together. */
static void permute_in_groups(const struct permutation *permutation, size_t first, size_t count,
                              uint32_t *results)
{
    const struct permutation own = *permutation;
    struct cell cells[GROUP];

    for (size_t done = 0; done < count; done += GROUP) {
        const size_t size = smaller(GROUP, count - done);

        for (size_t i = 0; i < size; i++) {
            const uint32_t position = (uint32_t)(first + done + i);

            cells[i] = (struct cell){position / own.side, position % own.side};
        }
        for (uint64_t round = 0; round < own.rounds; round++) {
            for (size_t i = 0; i < size; i++) {
                cells[i] = shift(&own, round, cells[i]);
            }
        }
        for (size_t i = 0; i < size; i++) {
            const uint32_t result = cells[i].row * own.side + cells[i].column;

            results[done + i] = result < own.count ? result : drove_permute(&own, result);
        }
    }
}

/* A side is at most 2^16, and a shift is less. */
void drove_tabulate(struct permutation *permutation, uint16_t *shifts)
{
    for (uint64_t round = 0; round < permutation->rounds; round++) {
        for (uint32_t column = 0; column < permutation->side; column++) {
            shifts[round * permutation->side + column] =
                (uint16_t)draw_shift(permutation, round, column);
        }
    }
    permutation->shifts = shifts;
}

static void permute_by_table(const struct permutation *permutation, size_t first, size_t count,
                             uint32_t *results)
{
    const uint32_t side = permutation->side;
    const uint16_t *end = permutation->shifts + table_size(permutation);
    struct cell next = {(uint32_t)first / side, (uint32_t)first % side};

    for (size_t i = 0; i < count; i++) {
        struct cell cell = next;

        for (const uint16_t *shifts = permutation->shifts; shifts < end;) {
#pragma GCC unroll 4
            for (size_t round = 0; round < FEWEST_ROUNDS; round++, shifts += side) {
                cell = shift_by(cell, shifts[cell.column], side);
            }
        }

        const uint32_t result = cell.row * side + cell.column;

        results[i] = result < permutation->count ? result : drove_permute(permutation, result);
        if (++next.column == side) {
            next = (struct cell){next.row + 1, 0};
        }
    }
}

void drove_permute_many(const struct permutation *permutation, size_t first, size_t count,
                        uint32_t *results)
{
    if (permutation->shifts != NULL && count > 0) {
        permute_by_table(permutation, first, count, results);
    } else {
        permute_in_groups(permutation, first, count, results);
    }
}
