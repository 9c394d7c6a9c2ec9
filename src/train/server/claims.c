#include "train/server/claims.h"

#include "train/server/post.h"
#include "train/step/async.h"

#define MOST_LAPS 2
#define GRACE_SECONDS 0.05

void drove_open_claims(const struct worker *leader)
{
    const struct epoch *epoch = leader->epoch;
    const struct range own = drove_own_positions(&epoch->sampler, (struct range){epoch->start, 0});
    struct server *server = server_of(leader);

    server->position = epoch->start;
    server->own_rows = 0;
    server->own_chunks = own.first / leader->plan->division.chunk_rows;
    server->second_lap = 0;
    server->finished_workers = 0;
    server->is_over = false;
    for (size_t i = 0; i < server->shard_count; i++) {
        server->shards[i].steps = 0;
    }
}

bool drove_has_unclaimed_rows(const struct worker *worker)
{
    const struct server *server = server_of(worker);

    return server->position < worker->plan->total_rows && !server->is_over &&
           !worker->epoch->poll.must_stop;
}

static struct range next_own_chunk(const struct worker *worker)
{
    const size_t rows = worker->plan->rows->count;
    const size_t size = worker->plan->division.chunk_rows;
    const size_t first = server_of(worker)->own_chunks++ % divide_up(rows, size) * size;

    return (struct range){first, smaller(size, rows - first)};
}

/* A rank that has lost its core for a moment is late, not slow. Without this wait, the system's
 * scheduler would decide which rows a short epoch meets. */
static void wait_before_repeating(struct worker *worker)
{
    struct server *server = server_of(worker);
    double unset = 0;

    atomic_compare_exchange_strong(&server->second_lap, &unset, seconds_now() + GRACE_SECONDS);
    while (drove_has_unclaimed_rows(worker) && seconds_now() < server->second_lap) {
        drove_serve_or_yield(worker);
    }
    lap(&worker->stopwatch, PHASE_WAITING);
}

bool drove_claim_rows(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct poll *poll = &worker->epoch->poll;
    struct server *server = server_of(worker);
    const bool is_alone = rank_count(plan->ranks) == 1;

    if (plan->rows->count == 0) {
        return false;
    }
    if (!is_alone && server->own_rows >= plan->rows->count) {
        wait_before_repeating(worker);
    }
    if (server->own_rows >= MOST_LAPS * plan->rows->count || !drove_has_unclaimed_rows(worker)) {
        return false;
    }

    struct range own =
        is_alone ? (struct range){0, plan->division.chunk_rows} : next_own_chunk(worker);
    const size_t position = atomic_fetch_add(&server->position, own.count);
    const double own_share = (double)plan->rows->count / (double)plan->total_rows;

    if (position >= plan->total_rows) {
        return false;
    }
    own.first = is_alone ? position : own.first;
    own.count = smaller(own.count, plan->total_rows - position);
    server->own_rows += own.count;

    if (leads(worker) && position >= poll->due) {
        (is_alone ? poll->call : poll->call_alone)(poll->monitor, position);
    }
    drove_draw_chunk(worker, own, (double)position * own_share, own_share);
    return true;
}

/* Ranks hear of each other's claims late, and so together claim some rows more than were left.
 * The epoch's loss is a mean over its rows, and is scaled back to their number. */
static void discount_losses(const struct worker *leader, double share)
{
    for (size_t i = 0; i < leader->plan->workers; i++) {
        struct exact_sum *losses = &leader->shared->workers[i]->tally.losses;
        const double sum = drove_exact_sum_value(losses);

        *losses = (struct exact_sum){0};
        exact_sum_add_double(losses, sum * share);
    }
}

void drove_close_claims(const struct worker *leader)
{
    const struct plan *plan = leader->plan;
    const struct poll *poll = &leader->epoch->poll;
    const size_t left = plan->total_rows - leader->epoch->start;
    int64_t claimed = (int64_t)server_of(leader)->own_rows;

    sum_over_ranks(plan->ranks, &claimed, 1, SUM_INT64S);
    if ((size_t)claimed > left) {
        discount_losses(leader, (double)left / (double)claimed);
    }
    server_of(leader)->position = leader->epoch->start + smaller((size_t)claimed, left);
    if (rank_count(plan->ranks) > 1) {
        poll->agree(poll->monitor);
    }
}
