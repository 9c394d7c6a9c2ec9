#include "train/reduce/between_ranks.h"

#include "train/reduce/reducer.h"

#include <string.h>

#define RECORD_HEAD 2

static size_t record_floats(const struct plan *plan)
{
    return RECORD_HEAD + feature_tensor(plan->model)->width;
}

void drove_exchange_init(struct exchange *exchange, const struct plan *plan, struct pool *pool)
{
    const size_t ranks = rank_count(plan->ranks);

    if (ranks == 1 || !is_sparse(plan)) {
        return;
    }

    const size_t features = plan->model->widths[0];
    const size_t entries = drove_most_touched(plan);
    const size_t record_bytes = record_floats(plan) * sizeof(float);

    exchange->sent = drove_pool_take(pool, smaller(entries, features), record_bytes);
    exchange->received = drove_pool_take(pool, entries, record_bytes);
    exchange->counts = drove_pool_take(pool, ranks, sizeof *exchange->counts);
    exchange->bytes = drove_pool_take(pool, ranks, sizeof *exchange->bytes);
}

/* Of the first so many workers. */
static size_t count_rows(const struct worker *worker, size_t workers)
{
    size_t count = 0;

    for (size_t i = 0; i < workers; i++) {
        count += sync_of(worker->shared->workers[i])->slice.rows.count;
    }
    return count;
}

static void pack_own_rows(const struct exchange *exchange, const struct worker *worker)
{
    const struct sparse_gradient *rows = &sync_of(worker)->slice.rows;
    const size_t width = feature_tensor(worker->plan->model)->width;
    float *record = exchange->sent + count_rows(worker, worker->index) * (RECORD_HEAD + width);

    for (size_t row = 0; row < rows->count; row++, record += RECORD_HEAD + width) {
        memcpy(record, &rows->columns[row], sizeof(uint32_t));
        record[1] = rows->hits[row];
        for (size_t k = 0; k < width; k++) {
            record[RECORD_HEAD + k] = rows->sums[row * width + k];
        }
    }
}

static void gather_rows(struct exchange *exchange, const struct worker *leader)
{
    const struct plan *plan = leader->plan;
    const struct ranks *ranks = plan->ranks;

    memset(exchange->counts, 0, ranks->count * sizeof *exchange->counts);
    exchange->counts[ranks->index] = (int64_t)count_rows(leader, plan->workers);
    sum_over_ranks(ranks, exchange->counts, ranks->count, SUM_INT64S);

    exchange->records = 0;
    for (size_t rank = 0; rank < ranks->count; rank++) {
        exchange->records += (size_t)exchange->counts[rank];
        exchange->bytes[rank] =
            (size_t)exchange->counts[rank] * record_floats(plan) * sizeof(float);
    }
    ranks->gather(ranks->context, exchange->sent, exchange->bytes, exchange->received);
}

/* Every rank adds the same records in the same order, and so keeps the same weights. */
static void add_own_rows(const struct exchange *exchange, struct worker *worker)
{
    const struct plan *plan = worker->plan;
    struct touched *touched = &worker->partial.touched;
    const size_t width = touched->width;
    const float *record = exchange->received;

    drove_touched_clear(touched);
    for (size_t i = 0; i < exchange->records; i++, record += RECORD_HEAD + width) {
        uint32_t column = 0;

        memcpy(&column, record, sizeof column);
        if (owner_of(plan->ownership, column) == worker->index) {
            float *sums = touched->sums + touch(touched, column, record[1]) * width;

            for (size_t k = 0; k < width; k++) {
                sums[k] += record[RECORD_HEAD + k];
            }
        }
    }
    sync_of(worker)->slice.rows = touched_rows(touched);
}

void drove_sum_between_ranks(struct exchange *exchange, struct worker *worker)
{
    const struct plan *plan = worker->plan;

    wait_for_team(worker);
    if (is_sparse(plan)) {
        pack_own_rows(exchange, worker);
        wait_for_team(worker);
    }
    if (leads(worker)) {
        sum_over_ranks(plan->ranks, sync_of(worker)->slice.dense, plan->tiles.dense_size,
                       SUM_FLOATS);
        worker->bytes_sent += (double)(plan->tiles.dense_size * sizeof(float));
        if (is_sparse(plan)) {
            gather_rows(exchange, worker);
            worker->bytes_sent += (double)exchange->bytes[plan->ranks->index];
        }
    }
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_COMMUNICATION);

    if (is_sparse(plan)) {
        add_own_rows(exchange, worker);
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }
}
