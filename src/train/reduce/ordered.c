/* The ordered reduction. The team shares the batch by rows to find the activations and deltas, and
 * then by weights to accumulate their products. Each weight's sum is thus made by one worker, over
 * all the rows in their order, and no bit of it depends on the size of the team. */
#include "train/reduce/reducer.h"
#include "train/reduce/sparse.h"
#include "train/reduce/survey.h"
#include "train/reduce/traffic.h"

/* A larger batch goes in rounds, whose sums continue one another's, to bound the memory. */
#define MOST_ROUND_ROWS 4096

struct ordered {
    size_t round_rows;
    struct activations activations; /* of the whole round */
    float *sums;                    /* NULL, or for all dense weights where a tile's have to wait */
    struct sparse_reduction sparse;
};

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    const size_t batch = drove_own_batch(plan);
    const size_t round_rows = plan->model->couples_rows ? batch : smaller(batch, MOST_ROUND_ROWS);
    const double row_bytes = (double)drove_activation_bytes(plan->model, plan->rows);

    (void)state;
    drove_require_of_workers(plan, row_bytes * (double)divide_up(round_rows, plan->workers), pool);

    struct ordered *ordered = drove_pool_take_zeroed(pool, 1, sizeof *ordered);

    if (ordered == NULL) {
        return NULL;
    }
    ordered->round_rows = round_rows;
    drove_activations_take(&ordered->activations, plan->model, plan->rows, round_rows, pool);
    if (batch > round_rows || plan->settings.steps.clip > 0 || rank_count(plan->ranks) > 1) {
        ordered->sums = drove_pool_take_zeroed(pool, plan->tiles.dense_size, sizeof(float));
    }
    if (is_sparse(plan)) {
        drove_sparse_init_shared(&ordered->sparse, plan, pool);
    }
    return ordered;
}

static void init_worker(struct worker *worker, void *shared)
{
    const struct plan *plan = worker->plan;
    const struct ordered *ordered = shared;
    const size_t shard_rows = divide_up(ordered->round_rows, plan->workers);

    sync_of(worker)->reduction = drove_pool_take(&worker->pool, plan->tiles.largest, sizeof(float));
    worker->rows = drove_pool_take(&worker->pool, shard_rows, sizeof *worker->rows);
    drove_worker_take_pass(worker, shard_rows);
    worker->pass.activations = &ordered->activations;
    worker->pass.updates_tiles = ordered->sums == NULL && plan->workers > 1;
    drove_join_surveys(worker);
    if (is_sparse(plan)) {
        drove_sparse_init_worker(&ordered->sparse, worker);
    }
}

static void backpropagate_shard(struct worker *worker, const struct ordered *ordered,
                                struct range round)
{
    const struct range shard = draw_shard(worker, round);

    worker->pass.first = shard.first;
    drove_backpropagate(worker, worker->rows, shard.count, 0);
    drove_sparse_send(&ordered->sparse, worker);
}

/* Where the sums need not wait, each tile is updated while they are still in L1. */
static void accumulate_tiles(struct worker *worker, const struct ordered *ordered, size_t rows,
                             bool is_first)
{
    const struct sync_worker *own = sync_of(worker);
    float *tile_sums = own->reduction;

    for (size_t i = own->tiles.first; i < own->tiles.first + own->tiles.count; i++) {
        const struct tile *tile = &worker->plan->tiles.items[i];

        if (ordered->sums != NULL) {
            float *sums = ordered->sums + tile_parameters(tile).first;

            drove_accumulate(&worker->pass, rows, tile, is_first ? NULL : sums, sums);
        } else {
            drove_accumulate(&worker->pass, rows, tile, NULL, tile_sums);
            drove_apply_tile(worker, tile, tile_sums);
        }
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

static struct gradient_slice sum(struct worker *worker, void *shared, struct range batch)
{
    const struct ordered *ordered = shared;
    const bool has_sparse_part = is_sparse(worker->plan);
    struct gradient_slice slice = {.dense = ordered->sums};
    size_t done = 0;

    if (has_sparse_part) {
        drove_sparse_begin(worker);
    }

    do {
        const size_t rows = smaller(ordered->round_rows, batch.count - done);

        if (done > 0) {
            wait_for_team(worker); /* until the last round's activations have been used */
        }
        backpropagate_shard(worker, ordered, (struct range){batch.first + done, rows});
        wait_for_team(worker);

        accumulate_tiles(worker, ordered, rows, done == 0);
        if (has_sparse_part) {
            drove_sparse_receive(&ordered->sparse, worker, rows);
        }
        done += rows;
    } while (done < batch.count);

    if (ordered->sums != NULL) {
        slice.tiles = sync_of(worker)->tiles;
    }
    if (has_sparse_part) {
        slice.rows = drove_sparse_end(&ordered->sparse, worker);
    }
    return slice;
}

const struct reducer drove_ordered_reducer = {
    .init_shared = init_shared,
    .init_worker = init_worker,
    .sum = sum,
    .fetched_bytes = drove_fetched_by_rows,
};
