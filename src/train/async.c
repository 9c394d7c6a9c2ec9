#include "train/async.h"

#include "train/copies.h"
#include "train/partial.h"

struct async_run *drove_async_arrange(struct run *run)
{
    struct async_run *async = run->state = drove_pool_take(&run->pool, 1, sizeof *async);

    if (async != NULL) {
        *async = (struct async_run){.lock = PTHREAD_MUTEX_INITIALIZER};
    }
    return async;
}

static size_t step_rows(const struct run *run)
{
    return smaller(run->settings->steps.batch, run->problem->training.count);
}

static bool steps_on_one_row(const struct run *run)
{
    return is_sparse(run) && run->settings->steps.batch == 1 && terms_per_row(run->model) == 1 &&
           run->settings->steps.noise == 0;
}

void drove_async_require(struct run *run)
{
    const double partial_bytes = steps_on_one_row(run)
                                     ? (double)run->tiles.dense_size * sizeof(float)
                                     : drove_partial_bytes(run, step_rows(run));

    drove_require_of_workers(run, partial_bytes + drove_copy_bytes(run));
}

void drove_async_equip(struct run *run, struct worker *worker)
{
    struct pool *pool = &worker->pool;
    struct async_worker *own = worker->state = drove_pool_take_zeroed(pool, 1, sizeof *own);

    if (own == NULL) {
        return;
    }
    own->takes_row_steps = drove_row_steps_fit(run);
    worker->updater.is_racing = run->worker_count > 1;
    worker->rows = drove_pool_take(pool, async_run(run)->chunk_rows, sizeof *worker->rows);
    drove_copy_take(run, worker);
    drove_partial_take_passes(run, worker, step_rows(run));

    if (steps_on_one_row(run)) {
        worker->partial.dense = drove_pool_take(pool, run->tiles.dense_size, sizeof(float));
        own->row_sums = drove_pool_take(pool, run->problem->profile.longest_row,
                                        run->model->widths[1] * sizeof(float));
    } else {
        drove_partial_take(run, worker);
    }

    if (run->model->custom != NULL && worker->updater.own_size == 0) {
        worker->pass.weights = own->snapshot =
            drove_pool_take(pool, run->model->size, sizeof(float));
    }
}

void drove_take_chunk(const struct run *run, struct worker *worker, struct range positions,
                      double start, double pace)
{
    struct async_worker *own = async_worker(worker);

    time_always(&worker->stopwatch);
    own->chunk = positions;
    own->begun = 0;
    own->start = start;
    own->pace = pace;
    drove_sample(&run->sampler, positions, worker->rows);
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

void drove_publish_steps(struct worker *worker, size_t steps)
{
    struct async_worker *own = async_worker(worker);

    if (worker->stopwatch.stride > 0) {
        own->written += steps;
        atomic_store_explicit(&own->published, own->written, memory_order_relaxed);
    }
}

uint64_t drove_others_steps(const struct run *run, const struct worker *worker)
{
    uint64_t steps = 0;

    for (size_t i = 0; i < run->worker_count; i++) {
        if (i != worker->index) {
            steps += atomic_load_explicit(&async_worker(run->workers[i])->published,
                                          memory_order_relaxed);
        }
    }
    return steps;
}

/* An optimiser's bias correction counts the steps that its state has seen. */
static void begin_step(const struct run *run, struct worker *worker, size_t count)
{
    const struct async_worker *own = async_worker(worker);
    const size_t rows = run->problem->training.count;
    const size_t batch = run->settings->steps.batch;
    const double start = own->start + own->pace * (double)own->begun;
    const uint64_t before = worker->updater.own_size > 0
                                ? own->steps
                                : (uint64_t)run->course.epoch * divide_up(rows, batch) +
                                      (own->chunk.first + own->begun) / batch;

    drove_begin_step(run, worker, before + 1, count, start / (double)rows,
                     (start + own->pace * (double)count) / (double)rows);
}

/* One row's columns are distinct already. */
static struct table_rows multiply_out_row(const struct pass *pass, float *sums)
{
    const struct sparse_row row = pass->factors->entries[0];
    const float *deltas = pass->factors->deltas[0];
    const size_t width = pass->table.width;

    if (width == 1) {
        const float delta = *deltas;

#pragma omp simd
        for (size_t i = 0; i < row.count; i++) {
            sums[i] = row.values[i] * delta;
        }
    } else {
        pass->kernels->multiply(&(struct product){
            .rows = row.count,
            .columns = width,
            .depth = 1,
            .left = row.values,
            .left_row_stride = 1,
            .right = deltas,
            .result = sums,
            .result_stride = width,
        });
    }
    return (struct table_rows){.count = row.count, .columns = row.columns, .sums = sums};
}

static void find_gradient(const struct run *run, struct worker *worker, size_t count)
{
    struct async_worker *own = async_worker(worker);
    struct partial *partial = &worker->partial;

    if (own->snapshot != NULL) {
        worker->pass.kernels->copy(run->model->size, run->planes.of[PLANE_WEIGHTS], own->snapshot);
    }
    drove_sum_partial(worker, worker->rows + own->begun, count,
                      own->chunk.count - own->begun - count, partial);
    if (run->settings->steps.noise > 0 && is_sparse(run)) {
        drove_touch_owned(&partial->touched, run->model->widths[0], 0, 1);
    }

    own->pending = (struct portion){
        .dense = partial->dense,
        .tiles = {0, run->tiles.count},
        .rows = own->row_sums != NULL ? multiply_out_row(&worker->pass, own->row_sums)
                                      : touched_rows(&partial->touched),
    };
}

bool drove_read_step(const struct run *run, struct worker *worker)
{
    struct async_worker *own = async_worker(worker);
    const size_t count = smaller(run->settings->steps.batch, own->chunk.count - own->begun);

    if (count == 0) {
        return false;
    }

    time_step(&worker->stopwatch);
    if (is_timing(&worker->stopwatch) && !run->settings->parallel.mode->replicated) {
        own->seen = drove_others_steps(run, worker);
        skip_lap(&worker->stopwatch);
    }

    begin_step(run, worker, count);
    if (own->takes_row_steps) {
        own->row_step = drove_read_row_step(worker, worker->rows + own->begun,
                                            own->chunk.count - own->begun - 1);
    } else {
        find_gradient(run, worker, count);
    }
    own->pending_rows = count;
    own->begun += count;
    lap(&worker->stopwatch, PHASE_GRADIENT);
    return true;
}

static void apply(const struct run *run, struct worker *worker, const struct portion *portion)
{
    if (run->settings->steps.clip == 0) {
        drove_update_portion(&worker->updater, portion, STAGE_BOTH);
        return;
    }

    worker->step_squares = (struct exact_sum){0};
    drove_update_portion(&worker->updater, portion, STAGE_FORM);
    drove_exact_sum_merge(&worker->tally.squares, &worker->step_squares);
    drove_updater_clip(&worker->updater, drove_exact_sum_value(&worker->step_squares));
    drove_update_portion(&worker->updater, portion, STAGE_DESCEND);
}

void drove_write_step(const struct run *run, struct worker *worker)
{
    struct async_worker *own = async_worker(worker);
    const bool locks = run->settings->parallel.mode->serialized;

    if (own->pending_rows == 0) {
        return;
    }

    skip_lap(&worker->stopwatch); /* in a simulation, the other workers' turns */
    if (locks) {
        pthread_mutex_lock(&async_run(run)->lock);
        lap(&worker->stopwatch, PHASE_WAITING);
    }
    if (own->takes_row_steps) {
        drove_write_row_step(worker, &own->row_step);
    } else {
        apply(run, worker, &own->pending);
    }
    if (locks) {
        pthread_mutex_unlock(&async_run(run)->lock);
    }
    lap(&worker->stopwatch, PHASE_UPDATE);

    own->pending_rows = 0;
    own->steps++;
    worker->tally.steps++;
    drove_publish_steps(worker, 1);
    if (is_timing(&worker->stopwatch)) {
        worker->staleness += (double)(drove_others_steps(run, worker) - own->seen);
        worker->stale_steps++;
    }
}
