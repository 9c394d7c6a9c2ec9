#include "train/modes/race.h"

#include "train/modes/rounds.h"
#include "train/modes/simulate.h"
#include "train/step/delay.h"
#include "train/step/replica.h"
#include "train/step/revision.h"

/* A chunk is long enough to pay for its claim and its merge, but with many workers on few rows it
 * shrinks, so that only a small part of an epoch is ever waiting to be merged. */
#define CHUNK_ROWS 256
#define FEWEST_CHUNK_ROWS 8
#define CHUNKS_PER_WORKER 32

static size_t chunk_steps(const struct plan *plan)
{
    const size_t batch = plan->settings.steps.batch;
    const size_t period = plan->settings.parallel.period;
    const size_t even_share = divide_up(plan->rows->count, plan->workers);
    const size_t most = plan->problem->chunk_rows > 0 ? plan->problem->chunk_rows : CHUNK_ROWS;
    size_t steps = divide_up(clamp(even_share / CHUNKS_PER_WORKER, FEWEST_CHUNK_ROWS, most), batch);

    /* Among ranks the period is that of their averaging, which may be far longer. */
    if (period > 0) {
        steps = rank_count(plan->ranks) > 1 ? smaller(steps, period) : period;
    }
    return clamp(divide_up(even_share, batch), 1, steps);
}

void drove_divide_into_chunks(struct plan *plan)
{
    if (rank_count(plan->ranks) > 1) {
        drove_divide_into_rounds(plan);
    }
    plan->division.chunk_rows = plan->settings.steps.batch * chunk_steps(plan);
}

void *drove_race_init_shared(const struct plan *plan, const struct weight_state *state,
                             struct pool *pool)
{
    drove_async_require(plan, state, pool);

    const struct curvature_bound bound = drove_find_step_bound(plan, pool);
    struct race *race = drove_pool_take(pool, 1, sizeof *race);

    if (race != NULL) {
        *race = (struct race){.lock = PTHREAD_MUTEX_INITIALIZER};
        race->merging = drove_prepare_merging(plan, bound, pool);
        race->damping = drove_find_damping(plan, bound, pool);
        race->weight_locks = revises(plan) ? drove_take_weight_locks(plan, pool) : NULL;
    }
    return race;
}

void drove_race_init_worker(struct worker *worker)
{
    worker->updater.damping = race_of(worker)->damping;
    drove_async_init(worker);
    if (!worker->pool.failed) {
        drove_hot_weights_init(worker);
    }
    if (!worker->pool.failed && revises(worker->plan)) {
        drove_take_seen_sums(worker, &worker->updater);
        async_of(worker)->weight_locks = race_of(worker)->weight_locks;
    }
}

struct range drove_claim_positions(struct worker *worker)
{
    struct race *race = race_of(worker);
    const struct poll *poll = &worker->epoch->poll;
    const size_t size = worker->plan->division.chunk_rows;
    const size_t first =
        poll->must_stop ? race->end
                        : atomic_fetch_add_explicit(&race->unclaimed, size, memory_order_relaxed);
    const size_t count = first < race->end ? smaller(size, race->end - first) : 0;

    drove_team_note_task(worker->member);

    /* Among ranks the leaders have to poll together, which they do between rounds. */
    if (leads(worker) && count > 0 && first >= poll->due && rank_count(worker->plan->ranks) == 1) {
        poll->call(poll->monitor, first);
    }
    return (struct range){first, count};
}

bool drove_claim_chunk(struct worker *worker)
{
    const struct range positions = drove_claim_positions(worker);

    drove_draw_chunk(worker, positions, (double)positions.first, 1);
    return positions.count > 0;
}

static void race_through(struct worker *worker, struct range positions,
                         void (*race)(struct worker *worker))
{
    const struct range hosted = hosted_workers(worker->plan, worker->member);

    if (leads(worker)) {
        race_of(worker)->unclaimed = positions.first;
        race_of(worker)->end = positions.first + positions.count;
    }
    for (size_t i = hosted.first; i < hosted.first + hosted.count; i++) {
        drove_fetch_hot_weights(worker->shared->workers[i]);
    }
    drove_team_wait(worker->member);

    race(worker);
    wait_after_steps(worker);
}

size_t drove_run_race(struct worker *worker, void (*race)(struct worker *worker))
{
    const size_t rows = worker->plan->total_rows;
    struct round round = first_round(worker);

    drove_async_resume(worker);
    if (rank_count(worker->plan->ranks) == 1) {
        race_through(worker, (struct range){round.end, rows - round.end}, race);
        round.end = smaller(race_of(worker)->unclaimed, rows);
    } else {
        while (drove_next_round(worker, &round)) {
            race_through(worker, round.own, race);
            drove_average_ranks(worker);
        }
    }
    drove_average_optimizer_states(worker);
    return round.end;
}

static void merge_and_claim(struct worker *worker)
{
    if (async_of(worker)->chunk.positions.count > 0) {
        drove_merge_hot_weights(worker, &race_of(worker)->merging);
    }
    drove_claim_chunk(worker);
}

static void race_in_turns(struct worker *leader)
{
    drove_take_turns(leader, merge_and_claim);
}

size_t drove_simulate_race(struct worker *leader)
{
    return drove_run_race(leader, race_in_turns);
}
