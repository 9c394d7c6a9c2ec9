#include "train/step/hot_weights.h"

#include "train/step/replica.h"

#include <math.h>
#include <string.h>

#define MOST_HOT_FLOATS 16384
#define LEAST_HITS 2.0 /* in a chunk, for a private copy to save a trip between cores */
#define PIECE_FLOATS 1024

static double share_of_rows(const struct plan *plan, size_t feature)
{
    return (double)plan->problem->profile.frequencies[feature] / (double)plan->total_rows;
}

/* Features come in order of frequency, or nearly so. In dense rows all are as frequent. */
static size_t choose_hot_rows(const struct plan *plan)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    size_t rows = smaller(embedding->rows, MOST_HOT_FLOATS / embedding->width);

    if (plan->workers == 1 || plan->settings.objective.l1 > 0 ||
        plan->tiles.dense_size > MOST_HOT_FLOATS) {
        return 0;
    }
    while (is_sparse(plan) && rows > 0 &&
           share_of_rows(plan, rows - 1) * (double)plan->division.chunk_rows < LEAST_HITS) {
        rows--;
    }

    /* The intercept is in every row, so it is always hot. A replica is the dense weights and at
     * least one row of the embedding, and ends with a cache line. */
    return smaller(round_up(larger(rows, plan->tiles.count > 0), FLOATS_PER_LINE), embedding->rows);
}

void drove_choose_hot_weights(struct plan *plan)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    size_t *hot = &plan->settings.parallel.hot;

    *hot = *hot == HOT_AUTO ? choose_hot_rows(plan) : smaller(*hot, embedding->rows);
    if (*hot > 0) {
        *hot = is_sparse(plan) ? *hot : embedding->rows;
        plan->division.replica_rows = *hot;
        plan->division.replica_size = embedding->offset + *hot * embedding->width;
    }
}

float *drove_find_merge_shares(const struct plan *plan, struct pool *pool)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const double others = (double)plan->workers - 1;
    float *shares = drove_pool_take(pool, plan->division.replica_size, sizeof *shares);

    for (size_t i = 0; shares != NULL && i < plan->division.replica_size; i++) {
        const double frequency =
            i < plan->tiles.dense_size
                ? 1
                : share_of_rows(plan, (i - embedding->offset) / embedding->width);
        const double chance = 1 - pow(1 - frequency, (double)plan->division.chunk_rows);

        shares[i] = (float)(1 / (1 + others * chance));
    }
    return shares;
}

void drove_hot_weights_init(struct worker *worker)
{
    async_of(worker)->merged =
        drove_pool_take(&worker->pool, worker->plan->division.replica_size, sizeof(float));
}

void drove_fetch_hot_weights(struct worker *worker)
{
    drove_fetch_weights(worker);
    memcpy(async_of(worker)->merged, worker->shared->state.of[STATE_WEIGHTS],
           worker->plan->division.replica_size * sizeof(float));
}

void drove_merge_hot_weights(struct worker *worker, const float *shares)
{
    const struct kernels *kernels = worker->plan->kernels;
    const size_t size = worker->plan->division.replica_size;
    float latest[PIECE_FLOATS];

    time_always(&worker->stopwatch);
    for (size_t at = 0; at < size; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, size - at);
        float *shared = worker->shared->state.of[STATE_WEIGHTS] + at;
        float *own = worker->updater.replica.of[STATE_WEIGHTS] + at;
        float *merged = async_of(worker)->merged + at;

        kernels->copy(count, shared, latest);
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            own[i] = merged[i] = latest[i] + shares[at + i] * (own[i] - merged[i]);
        }
        kernels->copy(count, own, shared);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}
