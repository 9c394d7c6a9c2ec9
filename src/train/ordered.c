/* The ordered reduction. The team shares the batch by rows to find the factors, and then by weights
 * to multiply them out. Each weight's sum is thus made by one worker, over all the rows in their
 * order, and no bit of it depends on the size of the team. */
#include "train/sync.h"
#include "train/transpose.h"

/* A larger batch goes in rounds, whose sums continue one another's, to bound the factors' size. */
#define MOST_ROUND_ROWS 4096

struct ordered {
    size_t round_rows;
    struct factors factors; /* of the whole round */
    float *sums;            /* NULL, or for all dense weights where a tile's have to wait */
    struct transposition transposition;
};

static void arrange(struct run *run)
{
    const struct view *view = &run->problem->training;
    const size_t batch = drove_own_batch(run);
    const size_t round_rows = smaller(batch, MOST_ROUND_ROWS);
    struct pool *pool = &run->pool;

    drove_require_of_workers(run, (double)drove_factor_bytes(run->model, view) *
                                      (double)divide_up(round_rows, run->worker_count));

    struct ordered *ordered = drove_pool_take_zeroed(pool, 1, sizeof *ordered);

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
        drove_transpose_arrange(&ordered->transposition, run);
    }
}

static void equip(struct run *run, struct worker *worker)
{
    const struct ordered *ordered = sync_run(run)->reduction;
    const size_t shard_rows = divide_up(ordered->round_rows, run->worker_count);

    sync_worker(worker)->tile_sums =
        drove_pool_take(&worker->pool, run->tiles.largest, sizeof(float));
    worker->rows = drove_pool_take(&worker->pool, shard_rows, sizeof *worker->rows);
    drove_worker_take_pass(run, worker, shard_rows);
    worker->pass.factors = &ordered->factors;
    worker->pass.updates_tiles = ordered->sums == NULL && run->worker_count > 1;
    if (is_sparse(run)) {
        drove_transpose_equip(&ordered->transposition, run, worker);
    }
}

static void find_factors(const struct run *run, struct worker *worker, struct range round)
{
    const struct ordered *ordered = sync_run(run)->reduction;
    const struct range shard = draw_shard(run, worker, round);

    worker->pass.first = shard.first;
    drove_find_factors(worker, worker->rows, shard.count, 0);
    lap(&worker->stopwatch, PHASE_GRADIENT);

    drove_transpose_send(&ordered->transposition, worker);
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

/* Where the sums need not wait, each tile is updated while they are still in L1. */
static void sum_tiles(const struct run *run, struct worker *worker, size_t rows, bool is_first)
{
    const struct ordered *ordered = sync_run(run)->reduction;
    const struct range tiles = sync_worker(worker)->tiles;

    for (size_t i = tiles.first; i < tiles.first + tiles.count; i++) {
        const struct tile *tile = &run->tiles.items[i];

        if (ordered->sums != NULL) {
            float *sums = ordered->sums + tile_parameters(tile).first;

            drove_multiply_out(&worker->pass, rows, tile, is_first ? NULL : sums, sums);
        } else {
            drove_multiply_out(&worker->pass, rows, tile, NULL, sync_worker(worker)->tile_sums);
            lap(&worker->stopwatch, PHASE_REDUCTION);
            drove_update_tile(&worker->updater, tile, sync_worker(worker)->tile_sums, STAGE_BOTH);
            lap(&worker->stopwatch, PHASE_UPDATE);
        }
    }
}

static struct portion sum(struct run *run, struct worker *worker, struct range batch)
{
    const struct ordered *ordered = sync_run(run)->reduction;
    struct portion portion = {.dense = ordered->sums};
    size_t done = 0;

    if (is_sparse(run)) {
        drove_transpose_begin(run, worker);
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }

    do {
        const size_t rows = smaller(ordered->round_rows, batch.count - done);

        if (done > 0) {
            wait_for_team(worker); /* until the last round's factors have been used */
        }
        find_factors(run, worker, (struct range){batch.first + done, rows});
        wait_for_team(worker);

        sum_tiles(run, worker, rows, done == 0);
        if (is_sparse(run)) {
            drove_transpose_receive(&ordered->transposition, run, worker, rows);
        }
        lap(&worker->stopwatch, PHASE_REDUCTION);
        done += rows;
    } while (done < batch.count);

    if (ordered->sums != NULL) {
        portion.tiles = sync_worker(worker)->tiles;
    }
    if (is_sparse(run)) {
        portion.rows = drove_transpose_end(&ordered->transposition, run, worker);
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }
    return portion;
}

const struct reducer drove_ordered_reducer = {.arrange = arrange, .equip = equip, .sum = sum};
