/* Downpour SGD (Dean et al., 2012): replicas that train by themselves, and a sharded parameter
 * server. A replica fetches the weights every `fetch` steps, steps its own copy in between, and
 * every `push` steps sends the gradients that it has accrued. Each shard applies pushes as they
 * come, by default with AdaGrad, whose falling rates keep stale gradients from doing harm. */
#include "train/modes/mode.h"
#include "train/modes/simulate.h"
#include "train/modes/traffic.h"
#include "train/plan/asynchronous.h"
#include "train/plan/threads.h"
#include "train/server/claims.h"
#include "train/server/client.h"
#include "train/server/post.h"
#include "train/step/replica.h"

/* By default a period has rows enough to pay for a fetch and a push, which between ranks cost more,
 * as long as an epoch still moves the server often, and brings each replica news. */
#define PERIOD_ROWS 32
#define PERIOD_ROWS_AMONG_RANKS 256
#define FEWEST_PUSHES 256
#define FEWEST_PUSHES_EACH 16

#define MOST_SHARDS 16 /* among threads */

static void step_replica(struct worker *worker)
{
    struct async_worker *own = async_of(worker);

    /* On one rank the next fetch is sure to come, and would undo the step. */
    if (!is_last_batch(&own->chunk) || server_of(worker)->post != NULL) {
        drove_apply_gradient(worker, &own->gradient);
        own->replica_steps++;
    }
}

static void use_gradient(struct worker *worker)
{
    drove_accrue_gradient(worker);
    step_replica(worker);
    if (client_of(worker)->unpushed_steps == worker->plan->settings.parallel.push) {
        drove_push(worker);
    }
    drove_serve_if_due(worker);
}

static void train_replica(struct worker *worker)
{
    while (drove_claim_rows(worker)) { /* for `fetch` steps */
        drove_fetch(worker);
        while (drove_next_batch(worker)) {
            drove_find_gradient(worker);
            use_gradient(worker);
        }
    }
}

static void claim_and_fetch(struct worker *worker)
{
    if (drove_claim_rows(worker)) {
        drove_fetch(worker);
    }
}

static void train_replicas_in_turns(struct worker *leader)
{
    drove_take_turns_to(leader, use_gradient, claim_and_fetch);
}

/* The leader's shard is needed until the last worker of the last rank has finished. */
static void serve_to_the_end(struct worker *leader)
{
    time_always(&leader->stopwatch);
    while (server_of(leader)->finished_workers < leader->plan->workers ||
           drove_has_unclaimed_rows(leader)) {
        drove_serve_or_yield(leader);
    }
    drove_close_post(leader);
    drove_gather_shards(leader);
    lap(&leader->stopwatch, PHASE_COMMUNICATION);
}

static size_t run_replicas(struct worker *worker, void (*train)(struct worker *worker))
{
    const struct range hosted = hosted_workers(worker->plan, worker->member);
    struct server *server = server_of(worker);
    const bool serves = leads(worker) && server->post != NULL;

    drove_async_resume(worker);
    for (size_t i = hosted.first; i < hosted.first + hosted.count; i++) {
        drove_client_resume(worker->shared->workers[i]);
    }
    if (leads(worker)) {
        drove_open_claims(worker);
    }
    if (serves) {
        drove_open_post(worker);
    }
    drove_team_wait(worker->member);

    train(worker);
    for (size_t i = hosted.first; i < hosted.first + hosted.count; i++) {
        drove_flush(worker->shared->workers[i]);
        server->finished_workers++;
    }
    if (serves) {
        serve_to_the_end(worker);
    }
    wait_after_steps(worker);

    if (leads(worker)) {
        drove_close_claims(worker);
    }
    drove_team_wait(worker->member);
    return server->position;
}

static size_t run_epoch(struct worker *worker)
{
    return run_replicas(worker, train_replica);
}

static size_t simulate_epoch(struct worker *leader)
{
    return run_replicas(leader, train_replicas_in_turns);
}

static bool check(const struct problem *problem, drove_error *error)
{
    if (problem->settings.steps.clip > 0) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--clip does not work in downpour mode: no shard sees the whole gradient");
    }
    return drove_check_asynchronous(problem, error);
}

static void adapt_recipe(const struct problem *problem, const struct ranks *ranks,
                         struct recipe *recipe)
{
    drove_recipe_for_replicas(problem, ranks, recipe);
    recipe->optimizer = "adagrad";
}

static size_t default_period(const struct plan *plan)
{
    const size_t rows = rank_count(plan->ranks) > 1 ? PERIOD_ROWS_AMONG_RANKS : PERIOD_ROWS;
    const size_t pushes = larger(FEWEST_PUSHES, FEWEST_PUSHES_EACH * plan->total_workers);

    return larger(smaller(rows, plan->total_rows / pushes) / plan->settings.steps.batch, 1);
}

static void divide(struct plan *plan)
{
    struct parallel_settings *parallel = &plan->settings.parallel;
    const size_t batch = plan->settings.steps.batch;
    const size_t given = larger(parallel->fetch, parallel->push);
    const size_t period = given > 0 ? given : default_period(plan);
    const size_t steps_each = divide_up(plan->rows->count, plan->workers * batch);

    parallel->fetch = parallel->fetch > 0 ? parallel->fetch : period;
    parallel->push = parallel->push > 0 ? parallel->push : period;
    parallel->hot = 0;
    if (rank_count(plan->ranks) > 1) {
        parallel->shards = rank_count(plan->ranks);
    } else if (parallel->shards == 0) {
        parallel->shards = smaller(plan->workers, MOST_SHARDS);
    }

    plan->division.chunk_rows = batch * clamp(steps_each, 1, parallel->fetch);
    plan->division.replica_size = plan->model->size;
    plan->division.replica_rows = feature_tensor(plan->model)->rows;
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    drove_async_require(plan, state, pool);
    drove_require_of_workers(plan, drove_replica_bytes(plan, state) + drove_client_bytes(plan),
                             pool);

    struct server *server = drove_server_take(plan, pool);

    if (server != NULL) {
        server->post = drove_post_take(plan, server, pool);
    }
    return server;
}

static void init_worker(struct worker *worker)
{
    drove_async_init(worker);
    if (!worker->pool.failed) {
        async_of(worker)->row_step = NULL; /* a fused step leaves no gradient to accrue */
        async_of(worker)->reads_once_a_round = true;
        drove_client_init(worker);
    }
}

static const struct mode_option options[] = {{SETTING(parallel.fetch)}, {SETTING(parallel.push)}};

const struct mode drove_downpour = {
    .name = "downpour",
    .options = options,
    .option_count = COUNT_OF(options),
    .averaging = STATE_MEAN,
    .check = check,
    .adapt_recipe = adapt_recipe,
    .choose_threads = drove_threads_for_own_steps,
    .divide = divide,
    .init_shared = init_shared,
    .init_worker = init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = drove_fetched_from_server,
    .simulate_epoch = simulate_epoch,
};
