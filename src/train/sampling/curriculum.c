/* A curriculum (Bengio et al.): an epoch draws only from a pool of the easiest rows, which grows to
 * all of them. The epoch keeps its length, so it goes through a small pool several times. */
#include "train/sampling/sampling.h"

#define FIRST_SHARE 0.5

static void draw(uint64_t key, struct range pool, struct range positions, uint32_t *places)
{
    for (size_t done = 0; done < positions.count;) {
        const size_t lap = (positions.first + done) / pool.count;
        const size_t first = (positions.first + done) % pool.count;
        const size_t count = smaller(pool.count - first, positions.count - done);

        drove_shuffle.draw(random_bits(key, lap), pool, (struct range){pool.first + first, count},
                           places + done);
        done += count;
    }
}

/* The second half of a run has all the rows, so that it ends by fitting the whole objective. */
static double pool_share(size_t epoch, size_t epochs)
{
    const size_t growing = epochs / 2;

    if (epoch >= growing) {
        return 1;
    }
    return FIRST_SHARE + (1 - FIRST_SHARE) * (double)epoch / (double)growing;
}

const struct sampling drove_curriculum = {
    .name = "curriculum",
    .is_random = true,
    .repeats_rows = true,
    .draw = draw,
    .pool_share = pool_share,
};
