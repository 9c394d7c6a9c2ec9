#include "train/exchange.h"

#include "train/sync.h"

#include <string.h>

#define RECORD_HEAD 2

static size_t record_floats(const struct run *run)
{
    return RECORD_HEAD + feature_tensor(run->model)->width;
}

void drove_exchange_take(struct exchange *exchange, struct run *run)
{
    const size_t ranks = rank_count(run->ranks);

    if (ranks == 1 || !is_sparse(run)) {
        return;
    }

    const size_t features = run->model->widths[0];
    const size_t entries = drove_most_touched(run);
    const size_t record_bytes = record_floats(run) * sizeof(float);

    exchange->sent = drove_pool_take(&run->pool, smaller(entries, features), record_bytes);
    exchange->received = drove_pool_take(&run->pool, entries, record_bytes);
    exchange->counts = drove_pool_take(&run->pool, ranks, sizeof *exchange->counts);
    exchange->bytes = drove_pool_take(&run->pool, ranks, sizeof *exchange->bytes);
}

static size_t pack_rows(const struct run *run, float *record)
{
    const size_t width = feature_tensor(run->model)->width;
    size_t count = 0;

    for (size_t i = 0; i < run->worker_count; i++) {
        const struct table_rows *rows = &sync_worker(run->workers[i])->portion.rows;

        for (size_t row = 0; row < rows->count; row++, record += RECORD_HEAD + width) {
            memcpy(record, &rows->columns[row], sizeof(uint32_t));
            record[1] = rows->hits[row];
            for (size_t k = 0; k < width; k++) {
                record[RECORD_HEAD + k] = rows->sums[row * width + k];
            }
        }
        count += rows->count;
    }
    return count;
}

static void gather_rows(struct exchange *exchange, const struct run *run)
{
    const struct ranks *ranks = run->ranks;

    memset(exchange->counts, 0, ranks->count * sizeof *exchange->counts);
    exchange->counts[ranks->index] = (int64_t)pack_rows(run, exchange->sent);
    sum_over_ranks(ranks, exchange->counts, ranks->count, SUM_INT64S);

    exchange->records = 0;
    for (size_t rank = 0; rank < ranks->count; rank++) {
        exchange->records += (size_t)exchange->counts[rank];
        exchange->bytes[rank] = (size_t)exchange->counts[rank] * record_floats(run) * sizeof(float);
    }
    ranks->gather(ranks->context, exchange->sent, exchange->bytes, exchange->received);
}

/* Every rank adds the same records in the same order, and so keeps the same weights. */
static void add_own_rows(const struct exchange *exchange, const struct run *run,
                         struct worker *worker)
{
    struct touched *touched = &worker->partial.touched;
    const size_t width = touched->width;
    const float *record = exchange->received;

    drove_touched_clear(touched);
    for (size_t i = 0; i < exchange->records; i++, record += RECORD_HEAD + width) {
        uint32_t column = 0;

        memcpy(&column, record, sizeof column);
        if (owner_of(column, run->worker_count) == worker->index) {
            float *sums = touched->sums + touch(touched, column, record[1]) * width;

            for (size_t k = 0; k < width; k++) {
                sums[k] += record[RECORD_HEAD + k];
            }
        }
    }
    sync_worker(worker)->portion.rows = touched_rows(touched);
}

void drove_exchange(struct exchange *exchange, struct run *run, struct worker *worker)
{
    wait_for_team(worker);
    if (leads(worker)) {
        sum_over_ranks(run->ranks, sync_worker(worker)->portion.dense, run->tiles.dense_size,
                       SUM_FLOATS);
        if (is_sparse(run)) {
            gather_rows(exchange, run);
        }
    }
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_COMMUNICATION);

    if (is_sparse(run)) {
        add_own_rows(exchange, run, worker);
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }
}
