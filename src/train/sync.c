/* Synchronous minibatch descent. In each step, every worker
 *
 *     finds the gradient's factors for its shard of the batch's rows,
 *     waits,
 *     adds up everyone's for its own portion of the weights, and updates those,
 *     and waits again.
 *
 * The first three lines are a reducer's: ordered.c, blocks.c or clause.c. */
#include "train/sync.h"

#include "train/watch.h"

/* With a batch this large and a model this small, the weights offer too few tiles to share. */
#define LARGE_BATCH 512
#define SMALL_MODEL 8192

static const struct reducer *choose_reducer(const struct run *run)
{
    const bool is_tall = !is_sparse(run) && run->settings->steps.batch >= LARGE_BATCH &&
                         run->model->size <= SMALL_MODEL;

    if (run->settings->parallel.reduction == REDUCE_CLAUSE) {
        return &drove_clause_reducer;
    }
    return is_tall || run->model->custom != NULL ? &drove_block_reducer : &drove_ordered_reducer;
}

static void arrange(struct run *run)
{
    struct sync_run *sync = run->state = drove_pool_take_zeroed(&run->pool, 1, sizeof *sync);

    if (sync != NULL) {
        sync->is_fused = run->settings->steps.clip == 0 && rank_count(run->ranks) == 1;
        sync->reducer = choose_reducer(run);
        sync->reducer->arrange(run);
        drove_exchange_take(&sync->exchange, run);
    }
}

static void equip(struct run *run, struct worker *worker)
{
    struct sync_worker *own = worker->state = drove_pool_take_zeroed(&worker->pool, 1, sizeof *own);

    if (own != NULL) {
        own->tiles = drove_share_tiles(&run->tiles, worker->index, run->worker_count);
        sync_run(run)->reducer->equip(run, worker);
    }
}

/* The norm is that of all the workers' portions together. */
static void apply_clipped(struct run *run, struct worker *worker, const struct portion *portion)
{
    struct exact_sum all = {0};

    worker->step_squares = (struct exact_sum){0};
    drove_update_portion(&worker->updater, portion, STAGE_FORM);
    lap(&worker->stopwatch, PHASE_UPDATE);
    wait_for_team(worker);

    for (size_t i = 0; i < run->worker_count; i++) {
        drove_exact_sum_merge(&all, &run->workers[i]->step_squares);
    }
    drove_exact_sum_merge(&worker->tally.squares, &worker->step_squares);
    drove_updater_clip(&worker->updater, drove_exact_sum_value(&all));
    drove_update_portion(&worker->updater, portion, STAGE_DESCEND);
}

static void project(struct run *run, struct worker *worker)
{
    if (leads(worker)) {
        run->model->settings.kind->project(run->model, run->settings->parallel.kernels,
                                           run->planes.of[PLANE_WEIGHTS]);
        lap(&worker->stopwatch, PHASE_UPDATE);
    }
    wait_for_team(worker);
}

static void take_step(struct run *run, struct worker *worker, struct range batch)
{
    struct sync_run *sync = sync_run(run);
    struct portion *portion = &sync_worker(worker)->portion;

    *portion = sync->reducer->sum(run, worker, drove_own_positions(&run->sampler, batch));
    if (rank_count(run->ranks) > 1) {
        drove_exchange(&sync->exchange, run, worker);
    }

    if (run->settings->steps.clip > 0) {
        apply_clipped(run, worker, portion);
    } else {
        drove_update_portion(&worker->updater, portion, STAGE_BOTH);
    }
    lap(&worker->stopwatch, PHASE_UPDATE);
    wait_for_team(worker);

    if (run->model->settings.kind->project != NULL) {
        project(run, worker);
    }
}

static void run_epoch(struct run *run, struct worker *worker)
{
    const size_t rows = run->problem->profile.rows;
    const size_t size = run->settings->steps.batch;
    size_t position = (size_t)run->course.position;
    uint64_t number = (uint64_t)run->course.epoch * divide_up(rows, size) + position / size;

    while (position < rows && keep_watch(run, worker, position)) {
        const struct range batch = {position, smaller(size, rows - position)};

        position += batch.count;
        time_step(&worker->stopwatch);
        drove_begin_step(run, worker, ++number, batch.count, (double)batch.first / (double)rows,
                         (double)position / (double)rows);
        take_step(run, worker, batch);
        worker->tally.steps += leads(worker);
    }

    if (leads(worker)) {
        run->reached = position;
    }
}

const struct mode drove_sync = {
    .name = "sync",
    .arrange = arrange,
    .equip = equip,
    .run_epoch = run_epoch,
};
