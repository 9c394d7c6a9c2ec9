/* Synchronous minibatch descent. In each step, every worker
 *
 *     backpropagates its shard of the batch's rows,
 *     waits,
 *     adds up everyone's products for its own slice of the weights, and updates those,
 *     and waits again.
 *
 * The first three lines are a reducer's: see reduce/ordered.c, and the others beside it. */
#include "train/modes/strata.h"
#include "train/plan/threads.h"
#include "train/reduce/between_ranks.h"
#include "train/reduce/reducer.h"

struct sync {
    const struct reducer *reducer;
    void *reduction; /* the reducer's own */
    struct exchange exchange;
};

static void take_step(struct worker *worker, struct range batch)
{
    struct sync *sync = worker->shared->mode;
    struct gradient_slice *slice = &sync_of(worker)->slice;
    const struct range own_rows = drove_own_positions(&worker->epoch->sampler, batch);

    sync_of(worker)->batch_rows = own_rows.count;
    *slice = sync->reducer->sum(worker, sync->reduction, own_rows);
    if (rank_count(worker->plan->ranks) > 1) {
        drove_sum_between_ranks(&sync->exchange, worker);
    }
    drove_apply_gradient(worker, slice);
    wait_for_team(worker);
    drove_restore_constraint(worker);
}

static size_t take_steps(struct worker *worker)
{
    const size_t rows = worker->plan->total_rows;
    const size_t size = worker->plan->settings.steps.batch;
    size_t position = worker->epoch->start;
    uint64_t step = worker->epoch->number * divide_up(rows, size) + position / size;

    while (position < rows && poll_together(worker, position)) {
        const struct range batch = {position, smaller(size, rows - position)};

        position += batch.count;
        drove_begin_step(worker, ++step, batch.count, (double)batch.first / (double)rows,
                         (double)position / (double)rows);
        take_step(worker, batch);
        worker->tally.steps += leads(worker);
    }
    return position;
}

static size_t run_epoch(struct worker *worker)
{
    const struct sync *sync = worker->shared->mode;

    if (sync->reducer->take_weights == NULL) {
        return take_steps(worker);
    }
    sync->reducer->take_weights(worker);

    const size_t reached = take_steps(worker);

    sync->reducer->return_weights(worker);
    return reached;
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    struct sync *sync = drove_pool_take_zeroed(pool, 1, sizeof *sync);

    if (sync != NULL) {
        sync->reducer = drove_choose_reducer(plan);
        sync->reduction = sync->reducer->init_shared(plan, state, pool);
        drove_exchange_init(&sync->exchange, plan, pool);
    }
    return sync;
}

static void init_worker(struct worker *worker)
{
    const struct sync *sync = worker->shared->mode;
    struct sync_worker *own = worker->mode = drove_pool_take_zeroed(&worker->pool, 1, sizeof *own);

    if (own != NULL) {
        own->tiles = drove_share_tiles(&worker->plan->tiles, worker->index, worker->plan->workers);
        sync->reducer->init_worker(worker, sync->reduction);
    }
}

static double fetched_bytes(const struct worker *worker)
{
    const struct sync *sync = worker->shared->mode;

    return sync->reducer->fetched_bytes(worker);
}

static const struct mode_option options[] = {{SETTING(parallel.reduction)}};

const struct mode drove_sync = {
    .name = "sync",
    .options = options,
    .option_count = COUNT_OF(options),
    .averaging = STATE_LAG,
    .specialize = drove_prefer_strata,
    .choose_threads = drove_threads_to_share_steps,
    .init_shared = init_shared,
    .init_worker = init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = fetched_bytes,
};
