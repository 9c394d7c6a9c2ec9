/* The ordered reduction for a large batch on a small dense model, and for a caller's own model,
 * which gives whole gradients. The batch is cut into blocks of rows that do not depend on
 * the team. Workers sum whole blocks, and the blocks' gradients are added in a fixed tree. */
#include "train/reduce/reducer.h"
#include "train/reduce/traffic.h"
#include "train/step/gradient.h"

#define CUSTOM_BLOCK_ROWS 16 /* each of their rows may take long */
#define MOST_BLOCKS 256
#define MOST_FLOATS ((size_t)1 << 26) /* in all the blocks' gradients */

struct blocks {
    size_t count;
    size_t stride;
    float *sums; /* [count x stride] */
};

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    const size_t stride = round_up(plan->model->size, FLOATS_PER_LINE);
    const size_t rows =
        plan->model->settings.kind->sum_gradient != NULL ? CUSTOM_BLOCK_ROWS : TALL_BLOCK_ROWS;
    const size_t count =
        clamp(drove_own_batch(plan) / rows, 1, clamp(MOST_FLOATS / stride, 1, MOST_BLOCKS));

    (void)state;
    drove_require_of_workers(plan, (double)(count * stride * sizeof(float)) / (double)plan->workers,
                             pool);

    struct blocks *blocks = drove_pool_take(pool, 1, sizeof *blocks);

    if (blocks != NULL) {
        *blocks = (struct blocks){count, stride, NULL};
        blocks->sums = drove_pool_take_zeroed(pool, count, stride * sizeof(float));
    }
    return blocks;
}

static void init_worker(struct worker *worker, void *shared)
{
    const struct plan *plan = worker->plan;
    const struct blocks *blocks = shared;
    const size_t rows = divide_up(drove_own_batch(plan), blocks->count);

    worker->rows = drove_pool_take(&worker->pool, rows, sizeof *worker->rows);
    drove_partial_take_passes(worker, rows);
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

static struct gradient_slice sum(struct worker *worker, void *shared, struct range batch)
{
    const struct plan *plan = worker->plan;
    const struct blocks *blocks = shared;
    const struct range own = share_of(blocks->count, worker->index, plan->workers);
    const struct range tiles = sync_of(worker)->tiles;

    for (size_t block = own.first; block < own.first + own.count; block++) {
        const struct range rows = share_of(batch.count, block, blocks->count);
        struct partial partial = {.dense = blocks->sums + block * blocks->stride};

        drove_sample(&worker->epoch->sampler, (struct range){batch.first + rows.first, rows.count},
                     worker->rows);
        drove_sum_partial(worker, worker->rows, rows.count, 0, &partial);
    }
    wait_for_team(worker);

    for (size_t i = tiles.first; i < tiles.first + tiles.count; i++) {
        add_in_tree(blocks, worker->pass.kernels, tile_parameters(&plan->tiles.items[i]));
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
    return (struct gradient_slice){.dense = blocks->sums, .tiles = tiles};
}

const struct reducer drove_tree_reducer = {
    .init_shared = init_shared,
    .init_worker = init_worker,
    .sum = sum,
    .fetched_bytes = drove_fetched_by_tree,
};
