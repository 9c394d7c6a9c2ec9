/* Hogwild! (Niu, Recht, Re and Wright): every worker steps straight into the shared weights, with
 * no lock and no barrier. Where rows are sparse, two steps seldom meet, and a lost or stale update
 * is only a little more noise. Workers claim the shuffled rows a chunk at a time, so a slow core
 * holds nobody up.
 *
 * Locked mode, the paper's baseline, is the same with each write under one lock. */
#include "train/copies.h"
#include "train/hot.h"
#include "train/rating_steps.h"
#include "train/rounds.h"
#include "train/watch.h"

/* A chunk is long enough to pay for its claim and its merge, but with many workers on few rows it
 * shrinks, so that each still merges several times an epoch. */
#define CHUNK_ROWS 256
#define CHUNK_RATINGS 2048
#define FEWEST_CHUNK_ROWS 32
#define CHUNKS_PER_WORKER 8

static size_t chunk_steps(const struct run *run)
{
    const size_t batch = run->settings->steps.batch;
    const size_t period = run->settings->parallel.period;
    const size_t even_share = divide_up(run->problem->training.count, run->worker_count);
    const size_t most = run->model->settings.kind->on_ratings ? CHUNK_RATINGS : CHUNK_ROWS;
    size_t steps = divide_up(clamp(even_share / CHUNKS_PER_WORKER, FEWEST_CHUNK_ROWS, most), batch);

    /* Among ranks the period is that of their averaging, which may be far longer. */
    if (period > 0) {
        steps = rank_count(run->ranks) > 1 ? smaller(steps, period) : period;
    }
    return clamp(divide_up(even_share, batch), 1, steps);
}

static void arrange(struct run *run)
{
    struct parallel_settings *parallel = &run->problem->settings.parallel;
    struct async_run *async = drove_async_arrange(run);

    if (!go_on_if(run, async != NULL)) {
        return;
    }
    if (rank_count(run->ranks) > 1) {
        drove_arrange_rounds(run);
    }
    async->chunk_rows = run->settings->steps.batch * chunk_steps(run);

    if (parallel->mode->serialized) {
        parallel->hot = 0;
    }
    drove_hot_arrange(run);
    if (!run->model->settings.kind->is_linear && parallel->hot > 0 && rank_count(run->ranks) == 1) {
        drove_make_up_for_averaging(run, (double)run->worker_count);
    }
    drove_async_require(run);
    drove_ratings_arrange(run);
}

static void equip(struct run *run, struct worker *worker)
{
    drove_async_equip(run, worker);
    if (!worker->pool.failed) {
        drove_hot_equip(run, worker);
    }
    if (async_run(run)->pairs != NULL) {
        drove_ratings_equip(run, worker);
    }
}

/* Leaves the worker with an empty chunk if no rows are left, or the run is halted. */
static void claim_chunk(struct run *run, struct worker *worker, size_t end)
{
    struct async_run *async = async_run(run);
    const size_t first =
        run->halt == HALT_NONE
            ? atomic_fetch_add_explicit(&async->unclaimed, async->chunk_rows, memory_order_relaxed)
            : end;
    const size_t count = first < end ? smaller(async->chunk_rows, end - first) : 0;

    if (async->pairs != NULL) {
        drove_ratings_step(run, worker, (struct range){first, count});
    } else {
        drove_take_chunk(run, worker, (struct range){first, count}, (double)first, 1);
    }

    /* Among ranks the leaders have to look up together, which they do between rounds. */
    if (leads(worker) && count > 0 && first >= run->watch.position && rank_count(run->ranks) == 1) {
        drove_look_up(run, first);
    }
}

static bool take_turn(struct run *run, struct worker *worker, size_t end)
{
    drove_write_step(run, worker);
    if (drove_read_step(run, worker)) {
        return true;
    }

    if (async_worker(worker)->chunk.count > 0) {
        drove_hot_merge(run, worker);
    }
    claim_chunk(run, worker, end);
    return drove_read_step(run, worker) || async_worker(worker)->chunk.count > 0;
}

static void race(struct run *run, struct worker *first, struct range positions)
{
    const struct member *member = first->member;

    if (leads(first)) {
        async_run(run)->unclaimed = positions.first;
    }
    for (struct worker *worker = first; worker != NULL; worker = worker->next) {
        drove_hot_start(run, worker);
    }
    drove_team_wait(member);

    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (struct worker *worker = first; worker != NULL; worker = worker->next) {
            is_busy |= take_turn(run, worker, positions.first + positions.count);
        }
    }

    time_always(&first->stopwatch);
    wait_for_team(first);
}

static void run_epoch(struct run *run, struct worker *worker)
{
    const size_t rows = run->problem->profile.rows;
    const size_t position = (size_t)run->course.position;

    drove_copies_renew(run, worker);
    if (rank_count(run->ranks) > 1) {
        drove_run_rounds(run, worker, race);
    } else {
        race(run, worker, (struct range){position, rows - position});
        if (leads(worker)) {
            run->reached = smaller(async_run(run)->unclaimed, rows);
        }
    }
    drove_pool_states(run, worker);
}

#define RACING_MODE .asynchronous = true, .arrange = arrange, .equip = equip, .run_epoch = run_epoch

const struct mode drove_hogwild = {.name = "hogwild", RACING_MODE};
const struct mode drove_locked = {.name = "locked", .serialized = true, RACING_MODE};
