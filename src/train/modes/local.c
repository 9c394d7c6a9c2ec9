/* Local SGD: each worker trains a replica of its own for a round of steps, and the replicas are
 * then averaged. With --elastic (EASGD, by Zhang, Choromanska and LeCun) they are instead pulled
 * towards a centre, and it towards them:
 *
 *     replica <- replica - alpha (replica - centre)
 *     centre <- centre + alpha sum (replica - centre)        alpha = rho / workers
 *
 * Rows are divided in a fixed way, so a run repeats exactly on the same number of workers. */
#include "train/modes/mode.h"
#include "train/modes/rounds.h"
#include "train/modes/simulate.h"
#include "train/modes/traffic.h"
#include "train/plan/asynchronous.h"
#include "train/plan/threads.h"
#include "train/step/replica.h"

static bool is_elastic(const struct worker *worker)
{
    return worker->plan->settings.parallel.elastic > 0;
}

static void begin_round(struct worker *worker, struct range round)
{
    if (!is_elastic(worker)) {
        drove_fetch_weights(worker);
    }
    drove_draw_share(worker, round);
}

static void train_replica(struct worker *worker, struct range round)
{
    begin_round(worker, round);
    while (drove_next_batch(worker)) {
        drove_find_gradient(worker);
        drove_apply_update(worker); /* to its own replica */
    }
}

static size_t run_rounds(struct worker *worker,
                         void (*train)(struct worker *worker, struct range round))
{
    struct round round = first_round(worker);

    drove_async_resume(worker);
    while (drove_next_round(worker, &round)) {
        train(worker, round.own);
        wait_after_steps(worker);

        if (is_elastic(worker)) {
            drove_pull_replicas_together(worker);
        } else {
            drove_average_replicas(worker);
        }
        wait_for_team(worker);
        drove_average_ranks(worker);
    }
    drove_average_optimizer_states(worker);
    return round.end;
}

static size_t run_epoch(struct worker *worker)
{
    return run_rounds(worker, train_replica);
}

static void train_replicas_in_turns(struct worker *leader, struct range round)
{
    for (size_t i = 0; i < leader->plan->workers; i++) {
        begin_round(leader->shared->workers[i], round);
    }
    drove_take_turns(leader, NULL);
}

static size_t simulate_epoch(struct worker *leader)
{
    return run_rounds(leader, train_replicas_in_turns);
}

static void divide(struct plan *plan)
{
    const size_t batch = plan->settings.steps.batch;
    const size_t round_steps = divide_up(drove_divide_into_rounds(plan), batch);

    plan->division.chunk_rows = batch * divide_up(round_steps, plan->workers);
    plan->division.replica_size = plan->model->size;
    plan->division.replica_rows = feature_tensor(plan->model)->rows;
    plan->settings.parallel.hot = 0;
    drove_make_up_for_averaging(plan, plan->total_workers, true);
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    drove_async_require(plan, state, pool);
    return NULL; /* the workers share only the weights */
}

static void init_worker(struct worker *worker)
{
    drove_async_init(worker);
    if (!worker->pool.failed) {
        async_of(worker)->reads_once_a_round = true;
    }
}

static const struct mode_option options[] = {{SETTING(parallel.period)},
                                             {SETTING(parallel.elastic)}};

const struct mode drove_local = {
    .name = "local",
    .options = options,
    .option_count = COUNT_OF(options),
    .averaging = STATE_MEAN,
    .check = drove_check_asynchronous,
    .adapt_recipe = drove_recipe_for_replicas,
    .choose_threads = drove_threads_for_own_steps,
    .divide = divide,
    .init_shared = init_shared,
    .init_worker = init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = drove_fetched_in_rounds,
    .simulate_epoch = simulate_epoch,
};
