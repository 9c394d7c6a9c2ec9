#include "train/hot.h"

#include "train/copies.h"

#include <math.h>
#include <string.h>

#define MOST_HOT_FLOATS 16384
#define LEAST_HITS 2.0 /* in a chunk, for a private copy to save a trip between cores */
#define PIECE_FLOATS 1024

static double share_of_rows(const struct run *run, size_t feature)
{
    return (double)run->problem->profile.frequencies[feature] / (double)run->problem->profile.rows;
}

/* Features come in order of frequency, or nearly so. In dense rows all are as frequent. */
static size_t choose_hot_rows(const struct run *run)
{
    const struct tensor *table = feature_tensor(run->model);
    size_t rows = smaller(table->rows, MOST_HOT_FLOATS / table->width);

    if (run->worker_count == 1 || run->settings->objective.l1 > 0 ||
        run->tiles.dense_size > MOST_HOT_FLOATS) {
        return 0;
    }
    while (is_sparse(run) && rows > 0 &&
           share_of_rows(run, rows - 1) * (double)async_run(run)->chunk_rows < LEAST_HITS) {
        rows--;
    }

    /* Up to the end of a cache line. An intercept is in every row, and needs one row for company.
     */
    return smaller(round_up(larger(rows, run->tiles.count > 0), FLOATS_PER_LINE), table->rows);
}

static void find_merge_shares(const struct run *run, struct async_run *async)
{
    const struct tensor *table = feature_tensor(run->model);
    const double others = (double)run->worker_count - 1;

    for (size_t i = 0; i < async->own_size; i++) {
        const double share =
            i < run->tiles.dense_size ? 1 : share_of_rows(run, (i - table->offset) / table->width);
        const double chance = 1 - pow(1 - share, (double)async->chunk_rows);

        async->merge_shares[i] = (float)(1 / (1 + others * chance));
    }
}

void drove_hot_arrange(struct run *run)
{
    const struct tensor *table = feature_tensor(run->model);
    struct async_run *async = async_run(run);
    size_t *hot = &run->problem->settings.parallel.hot;

    *hot = *hot == HOT_AUTO ? choose_hot_rows(run) : smaller(*hot, table->rows);
    if (*hot == 0) {
        return;
    }

    *hot = async->own_rows = is_sparse(run) ? *hot : table->rows;
    async->own_size = table->offset + async->own_rows * table->width;
    async->merge_shares = drove_pool_take(&run->pool, async->own_size, sizeof(float));
    if (async->merge_shares != NULL) {
        find_merge_shares(run, async);
    }
}

void drove_hot_equip(const struct run *run, struct worker *worker)
{
    async_worker(worker)->merged =
        drove_pool_take(&worker->pool, async_run(run)->own_size, sizeof(float));
}

void drove_hot_start(const struct run *run, struct worker *worker)
{
    drove_copy_refresh(run, worker);
    memcpy(async_worker(worker)->merged, run->planes.of[PLANE_WEIGHTS],
           async_run(run)->own_size * sizeof(float));
}

void drove_hot_merge(const struct run *run, struct worker *worker)
{
    const struct kernels *kernels = worker->pass.kernels;
    const size_t size = async_run(run)->own_size;
    float latest[PIECE_FLOATS];

    time_always(&worker->stopwatch);
    for (size_t at = 0; at < size; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, size - at);
        const float *shares = async_run(run)->merge_shares + at;
        float *shared = run->planes.of[PLANE_WEIGHTS] + at;
        float *own = worker->updater.own.of[PLANE_WEIGHTS] + at;
        float *merged = async_worker(worker)->merged + at;

        kernels->copy(count, shared, latest);
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            own[i] = merged[i] = latest[i] + shares[i] * (own[i] - merged[i]);
        }
        kernels->copy(count, own, shared);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}
