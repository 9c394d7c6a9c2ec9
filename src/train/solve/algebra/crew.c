#include "train/solve/algebra/crew.h"

#include <math.h>
#include <string.h>

#define LEAST_BLOCK_COST 2048.0
#define DOUBLES_PER_PAGE ((size_t)512)

void drove_crew_take(struct crew *crew, struct pool *pool)
{
    crew->scratch_size = round_up(crew->scratch_size, DOUBLES_PER_PAGE);
    crew->scratch = drove_pool_take(pool, crew->workers, crew->scratch_size * sizeof(double));
    crew->partial_sums =
        drove_pool_take(pool, 2 * (MOST_BLOCKS + 1), crew->widest_sum * sizeof(double));
}

void drove_crew_join(struct crew *crew, const struct member *member)
{
    crew->member = member;
    crew->scratch += member->index * crew->scratch_size;
}

/* A power of two, as the sizes of most teams are. */
size_t drove_block_count(size_t total, double cost)
{
    const double most = fmin((double)total, (double)total * cost / LEAST_BLOCK_COST);
    size_t count = 1;

    while (count < MOST_BLOCKS && (double)(2 * count) <= most) {
        count *= 2;
    }
    return count;
}

struct blocks drove_cut_evenly(size_t total, size_t count)
{
    struct blocks blocks = {.count = count};

    for (size_t i = 0; i <= blocks.count; i++) {
        blocks.starts[i] = total * i / blocks.count;
    }
    return blocks;
}

struct range drove_crew_part(const struct crew *crew, const struct blocks *blocks)
{
    const struct range own = crew_share(crew, blocks->count);
    const size_t first = blocks->starts[own.first];

    return (struct range){first, blocks->starts[range_end(own)] - first};
}

/* Sums use two arrays in turn, so one barrier is enough: by the time that an array is written
 * again, all have passed the next sum's. */
static double *next_sums(struct crew *crew)
{
    return crew->partial_sums + crew->turn++ % 2 * (MOST_BLOCKS + 1) * crew->widest_sum;
}

/* Returns the blocks' sums, [blocks x width]. */
static double *work_on_blocks(struct crew *crew, const struct blocks *blocks, block_work *work,
                              const void *context, size_t width)
{
    const struct range own = crew_share(crew, blocks->count);
    double *sums = next_sums(crew);

    memset(sums + own.first * width, 0, own.count * width * sizeof *sums);
    for (size_t i = own.first; i < range_end(own); i++) {
        const struct range block = {blocks->starts[i], blocks->starts[i + 1] - blocks->starts[i]};

        work(context, block, sums + i * width);
    }
    crew_wait(crew);
    return sums;
}

void drove_crew_sum(struct crew *crew, const struct blocks *blocks, block_work *work,
                    const void *context, size_t width, double *totals)
{
    double *sums = work_on_blocks(crew, blocks, work, context, width);

    memset(totals, 0, width * sizeof *totals);
    for (size_t i = 0; i < blocks->count; i++) {
        for (size_t k = 0; k < width; k++) {
            totals[k] += sums[i * width + k];
        }
    }

    if (blocks->span_ranks && rank_count(crew->ranks) > 1) {
        double *of_all_ranks = sums + blocks->count * width;

        if (crew_leads(crew)) {
            memcpy(of_all_ranks, totals, width * sizeof *totals);
            sum_over_ranks(crew->ranks, of_all_ranks, width, SUM_DOUBLES);
        }
        crew_wait(crew);
        memcpy(totals, of_all_ranks, width * sizeof *totals);
    }
}

double drove_crew_largest(struct crew *crew, const struct blocks *blocks, block_work *work,
                          const void *context)
{
    const double *of_blocks = work_on_blocks(crew, blocks, work, context, 1);
    double largest = 0;

    for (size_t i = 0; i < blocks->count; i++) {
        largest = of_blocks[i] > largest ? of_blocks[i] : largest;
    }
    return largest;
}

void drove_crew_exchange(const struct crew *crew, double *shared, size_t count)
{
    crew_wait(crew);
    if (rank_count(crew->ranks) > 1) {
        if (crew_leads(crew)) {
            sum_over_ranks(crew->ranks, shared, count, SUM_DOUBLES);
        }
        crew_wait(crew);
    }
}

bool drove_crew_agree(struct crew *crew, bool is_true)
{
    double *dissent = next_sums(crew);

    if (crew_leads(crew)) {
        *dissent = !is_true;
    }
    drove_crew_exchange(crew, dissent, 1);
    return *dissent == 0;
}
