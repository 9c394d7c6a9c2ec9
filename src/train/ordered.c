/* The ordered reduction. The team shares the batch by rows to find the factors, and then by weights
 * to multiply them out. Each weight's sum is thus made by one worker, over all the rows in their
 * order, and no bit of it depends on the size of the team. */
#include "train/buckets.h"
#include "train/sync.h"

/* A larger batch goes in rounds, whose sums continue one another's, to bound the factors' size. */
#define MOST_ROUND_ROWS 4096

struct ordered_run {
    size_t round_rows;
    struct factors factors; /* of the whole round */
    float *sums;            /* NULL, or for all dense weights where a tile's have to wait */
    uint32_t *slots;
};

struct ordered_worker {
    struct buckets buckets;
    float *tile_sums;
};

static size_t most_columns(const struct run *run)
{
    return run->settings->steps.noise > 0
               ? SIZE_MAX
               : drove_batch_entries(run, run->settings->steps.batch + 2 * rank_count(run->ranks));
}

static void arrange(struct run *run)
{
    const struct view *view = &run->problem->training;
    const size_t batch = drove_own_batch(run);
    const size_t round_rows = smaller(batch, MOST_ROUND_ROWS);
    struct pool *pool = &run->pool;

    drove_require_of_workers(run, (double)drove_factor_bytes(run->model, view) *
                                      (double)divide_up(round_rows, run->worker_count));

    struct ordered_run *ordered = drove_pool_take_zeroed(pool, 1, sizeof *ordered);

    if (ordered == NULL) {
        return;
    }
    sync_run(run)->reduction = ordered;
    ordered->round_rows = round_rows;
    drove_factors_take(&ordered->factors, run->model, view, round_rows, pool);
    if (batch > round_rows || !sync_run(run)->is_fused) {
        ordered->sums = drove_pool_take_zeroed(pool, run->tiles.dense_size, sizeof(float));
    }
    if (is_sparse(run)) {
        ordered->slots = drove_pool_take_zeroed(pool, run->model->widths[0], sizeof(uint32_t));
    }
}

static void equip(struct run *run, struct worker *worker)
{
    const struct ordered_run *ordered = sync_run(run)->reduction;
    const struct tensor *table = feature_tensor(run->model);
    const size_t workers = run->worker_count;
    const size_t shard_rows = divide_up(ordered->round_rows, workers);
    struct pool *pool = &worker->pool;
    struct ordered_worker *own = drove_pool_take_zeroed(pool, 1, sizeof *own);

    if (own == NULL) {
        return;
    }
    sync_worker(worker)->reduction = own;
    own->tile_sums = drove_pool_take(pool, run->tiles.largest, sizeof(float));
    worker->rows = drove_pool_take(pool, shard_rows, sizeof *worker->rows);
    drove_worker_take_pass(run, worker, shard_rows);
    worker->pass.factors = &ordered->factors;

    if (is_sparse(run)) {
        const size_t owned = drove_count_owned(table->rows, worker->index, workers);
        const size_t entries = workers > 1 ? drove_batch_entries(run, shard_rows) : 0;

        own->buckets = drove_buckets_take(workers, entries, table->width, pool);
        worker->partial.touched = drove_touched_take(smaller(owned, most_columns(run)),
                                                     table->width, ordered->slots, pool);
    }
}

static struct buckets *buckets_of(const struct worker *worker)
{
    return &((struct ordered_worker *)sync_worker(worker)->reduction)->buckets;
}

static void find_factors(const struct run *run, struct worker *worker, struct range round)
{
    const struct range shard = draw_shard(run, worker, round);
    const size_t terms = terms_per_row(run->model);

    worker->pass.first = shard.first;
    drove_find_factors(worker, worker->rows, shard.count, 0);
    lap(&worker->stopwatch, PHASE_GRADIENT);

    if (is_sparse(run) && run->worker_count > 1) {
        drove_buckets_fill(buckets_of(worker), worker->pass.factors,
                           (struct range){shard.first * terms, shard.count * terms});
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }
}

static void sum_table(const struct run *run, struct worker *worker, size_t rows)
{
    const struct pass *pass = &worker->pass;
    struct touched *touched = &worker->partial.touched;

    if (run->worker_count == 1) {
        drove_touched_add_factors(touched, pass->kernels, pass->factors,
                                  rows * terms_per_row(run->model));
        return;
    }
    for (size_t i = 0; i < run->worker_count; i++) {
        drove_buckets_deliver(buckets_of(run->workers[i]), worker->index, pass->kernels,
                              pass->factors, touched);
    }
}

/* Where the sums need not wait, each tile is updated while they are still in L1. */
static void sum_tiles(const struct run *run, struct worker *worker, size_t rows, bool is_first)
{
    const struct ordered_run *ordered = sync_run(run)->reduction;
    const struct ordered_worker *own = sync_worker(worker)->reduction;
    const struct range tiles = sync_worker(worker)->tiles;

    for (size_t i = tiles.first; i < tiles.first + tiles.count; i++) {
        const struct tile *tile = &run->tiles.items[i];

        if (ordered->sums != NULL) {
            float *sums = ordered->sums + tile_parameters(tile).first;

            drove_multiply_out(&worker->pass, rows, tile, is_first ? NULL : sums, sums);
        } else {
            drove_multiply_out(&worker->pass, rows, tile, NULL, own->tile_sums);
            lap(&worker->stopwatch, PHASE_REDUCTION);
            drove_update_tile(&worker->updater, tile, own->tile_sums, STAGE_BOTH);
            lap(&worker->stopwatch, PHASE_UPDATE);
        }
    }
}

static struct portion sum(struct run *run, struct worker *worker, struct range batch)
{
    const struct ordered_run *ordered = sync_run(run)->reduction;
    struct touched *touched = &worker->partial.touched;
    size_t done = 0;

    drove_touched_clear(touched);
    if (is_sparse(run) && run->settings->steps.noise > 0) {
        drove_touch_owned(touched, run->model->widths[0], worker->index, run->worker_count);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);

    do {
        const size_t rows = smaller(ordered->round_rows, batch.count - done);

        if (done > 0) {
            wait_for_team(worker); /* until the last round's factors have been used */
        }
        find_factors(run, worker, (struct range){batch.first + done, rows});
        wait_for_team(worker);

        sum_tiles(run, worker, rows, done == 0);
        if (is_sparse(run)) {
            sum_table(run, worker, rows);
        }
        lap(&worker->stopwatch, PHASE_REDUCTION);
        done += rows;
    } while (done < batch.count);

    return (struct portion){
        .dense = ordered->sums,
        .tiles = ordered->sums != NULL ? sync_worker(worker)->tiles : (struct range){0},
        .rows = touched_rows(touched),
    };
}

const struct reducer drove_ordered_reducer = {.arrange = arrange, .equip = equip, .sum = sum};
