/* The ordered reduction for a large batch on a small dense model, and for a caller's own model,
 * which gives gradients and not factors. The batch is cut into blocks of rows that do not depend on
 * the team. Workers sum whole blocks, and the blocks' gradients are added in a fixed tree. */
#include "train/partial.h"
#include "train/sync.h"

#define BLOCK_ROWS 128
#define CUSTOM_BLOCK_ROWS 16 /* their rows may be dear */
#define MOST_BLOCKS 256
#define MOST_FLOATS ((size_t)1 << 26) /* in all the blocks' gradients */

struct blocks {
    size_t count;
    size_t stride;
    float *sums; /* [count x stride] */
};

static void arrange(struct run *run)
{
    const size_t stride = round_up(run->model->size, FLOATS_PER_LINE);
    const size_t rows = run->model->custom != NULL ? CUSTOM_BLOCK_ROWS : BLOCK_ROWS;
    const size_t count =
        clamp(drove_own_batch(run) / rows, 1, clamp(MOST_FLOATS / stride, 1, MOST_BLOCKS));

    drove_require_of_workers(run,
                             (double)(count * stride * sizeof(float)) / (double)run->worker_count);

    struct blocks *blocks = sync_run(run)->reduction =
        drove_pool_take(&run->pool, 1, sizeof *blocks);

    if (blocks != NULL) {
        *blocks = (struct blocks){count, stride, NULL};
        blocks->sums = drove_pool_take_zeroed(&run->pool, count, stride * sizeof(float));
    }
}

static void equip(struct run *run, struct worker *worker)
{
    const struct blocks *blocks = sync_run(run)->reduction;
    const size_t rows = divide_up(drove_own_batch(run), blocks->count);

    worker->rows = drove_pool_take(&worker->pool, rows, sizeof *worker->rows);
    drove_partial_take_passes(run, worker, rows);
}

/* Neighbours are added, then neighbouring pairs, and so on. The total ends in the first block. */
static void add_in_tree(const struct blocks *blocks, const struct kernels *kernels,
                        struct range parameters)
{
    float *sums = blocks->sums + parameters.first;

    for (size_t gap = 1; gap < blocks->count; gap *= 2) {
        for (size_t block = 0; block + gap < blocks->count; block += 2 * gap) {
            kernels->add_scaled(parameters.count, 1, sums + (block + gap) * blocks->stride,
                                sums + block * blocks->stride);
        }
    }
}

static struct portion sum(struct run *run, struct worker *worker, struct range batch)
{
    const struct blocks *blocks = sync_run(run)->reduction;
    const struct range own = share_of(blocks->count, worker->index, run->worker_count);
    const struct range tiles = sync_worker(worker)->tiles;

    for (size_t block = own.first; block < own.first + own.count; block++) {
        const struct range rows = share_of(batch.count, block, blocks->count);
        struct partial partial = {.dense = blocks->sums + block * blocks->stride};

        drove_sample(&run->sampler, (struct range){batch.first + rows.first, rows.count},
                     worker->rows);
        drove_sum_partial(worker, worker->rows, rows.count, 0, &partial);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
    wait_for_team(worker);

    for (size_t i = tiles.first; i < tiles.first + tiles.count; i++) {
        add_in_tree(blocks, worker->pass.kernels, tile_parameters(&run->tiles.items[i]));
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
    return (struct portion){.dense = blocks->sums, .tiles = tiles};
}

const struct reducer drove_block_reducer = {.arrange = arrange, .equip = equip, .sum = sum};
