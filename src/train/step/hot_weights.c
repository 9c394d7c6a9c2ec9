#include "train/step/hot_weights.h"

#include "kernels/per_isa.h"
#include "machine/spin_lock.h"
#include "train/step/delay.h"
#include "train/step/replica.h"

#include <math.h>
#include <string.h>

#define MOST_HOT_FLOATS 16384
#define PIECE_FLOATS 256

/* How often a chunk must touch a weight for it to be hot. Either saves many trips between cores for
 * each line that is merged, but merges slow a weight's learning, and the more so the more workers.
 */
#define LEAST_HITS 2.0
#define LEAST_HITS_OF_A_PAIR 0.5

/* Features come in order of frequency, or nearly so. In dense rows all are as frequent. */
static size_t choose_hot_rows(const struct plan *plan)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const double least_hits = plan->workers == 2 ? LEAST_HITS_OF_A_PAIR : LEAST_HITS;
    size_t rows = smaller(embedding->rows, MOST_HOT_FLOATS / embedding->width);

    if (plan->workers == 1 || plan->settings.objective.l1 > 0 ||
        plan->tiles.dense_size > MOST_HOT_FLOATS) {
        return 0;
    }
    while (is_sparse(plan) && rows > 0 &&
           share_of_rows(&plan->problem->profile, rows - 1) * (double)plan->division.chunk_rows <
               least_hits) {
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

static double part_of_the_way(const struct plan *plan, struct curvature_bound bound,
                              size_t parameter)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const struct step_settings *steps = &plan->settings.steps;
    const double rows = (double)plan->division.chunk_rows;
    const double frequency =
        parameter < plan->tiles.dense_size
            ? 1
            : share_of_rows(&plan->problem->profile,
                            (parameter - embedding->offset) / embedding->width);
    const double chance = 1 - pow(1 - frequency, rows);

    if (bound.of_intercept == 0 || steps->optimizer->find_divisors != NULL || steps->precondition) {
        return chance;
    }

    const double x = rows / (double)steps->batch * drove_bound_at(plan, bound, parameter);

    return fmin(chance, x / (1 + x));
}

struct merging drove_prepare_merging(const struct plan *plan, struct curvature_bound bound,
                                     struct pool *pool)
{
    const size_t size = plan->division.replica_size;
    const double others = (double)plan->workers - 1;
    float *shares = drove_pool_take(pool, size, sizeof *shares);

    for (size_t i = 0; shares != NULL && i < size; i++) {
        shares[i] = (float)(1 / (1 + others * part_of_the_way(plan, bound, i)));
    }
    return (struct merging){
        .shares = shares,
        .locks = drove_pool_take_zeroed(pool, divide_up(size, PIECE_FLOATS), CACHE_LINE),
    };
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

struct piece {
    size_t count;
    const float *shares;
    float *shared;
    float *own;
    float *merged;
};

ELEMENTWISE void merge_piece(const struct piece *given)
{
    const struct piece piece = *given;

#pragma omp simd
    for (size_t i = 0; i < piece.count; i++) {
        piece.shared[i] += piece.shares[i] * (piece.own[i] - piece.merged[i]);
        piece.own[i] = piece.merged[i] = piece.shared[i];
    }
}

COMPILE_PER_ISA(merge_piece, const struct piece *)

static struct piece piece_at(struct worker *worker, const struct merging *merging, size_t index)
{
    const size_t first = index * PIECE_FLOATS;

    return (struct piece){
        .count = smaller(PIECE_FLOATS, worker->plan->division.replica_size - first),
        .shares = merging->shares + first,
        .shared = worker->shared->state.of[STATE_WEIGHTS] + first,
        .own = worker->updater.replica.of[STATE_WEIGHTS] + first,
        .merged = async_of(worker)->merged + first,
    };
}

/* Workers start at different pieces, so that they seldom queue. */
void drove_merge_hot_weights(struct worker *worker, const struct merging *merging)
{
    static void (*const merge[ISA_COUNT])(const struct piece *) = PER_ISA(merge_piece);
    const size_t pieces = divide_up(worker->plan->division.replica_size, PIECE_FLOATS);
    const size_t start = share_of(pieces, worker->index, worker->plan->workers).first;

    time_always(&worker->stopwatch);
    for (size_t turn = 0; turn < pieces; turn++) {
        const size_t index = (start + turn) % pieces;
        const struct piece piece = piece_at(worker, merging, index);
        atomic_bool *lock = merging->locks + index * CACHE_LINE;

        spin_lock(lock);
        merge[worker->pass.kernels->isa](&piece);
        spin_unlock(lock);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}
