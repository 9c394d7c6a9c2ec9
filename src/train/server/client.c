#include "train/server/client.h"

#include "train/server/messages.h"
#include "train/server/post.h"
#include "train/step/async.h"
#include "train/step/replica.h"
#include "train/step/revision.h"

#include <math.h>
#include <string.h>

#define PATIENCE_SECONDS 1e-3
#define LONG_PATIENCE_SECONDS 0.05
#define FEWEST_STEPS_OF_EPOCH 8

double drove_client_bytes(const struct plan *plan)
{
    const double lists = is_sparse(plan) ? 6 * (double)plan->model->widths[0] : 0;
    const double messages = rank_count(plan->ranks) > 1 ? (revises(plan) ? 4 : 2) : 0;

    return ((1 + messages) * (double)plan->model->size + lists) * sizeof(float);
}

static void init_links(struct worker *worker, struct client *client)
{
    const struct plan *plan = worker->plan;
    const struct server *server = server_of(worker);
    const size_t features = is_sparse(plan) ? plan->model->widths[0] : 0;
    const size_t width = is_sparse(plan) ? feature_tensor(plan->model)->width : 0;
    struct pool *pool = &worker->pool;
    uint32_t *accrued_slots = drove_pool_take_zeroed(pool, features, sizeof(uint32_t));
    uint32_t *wanted_slots = drove_pool_take_zeroed(pool, features, sizeof(uint32_t));

    for (size_t i = 0; !pool->failed && i < server->shard_count; i++) {
        const struct server_shard *shard = &server->shards[i];
        struct link *link = &client->links[i];

        link->push.dense = client->accrued;
        link->push.seen_sums = client->on_server.shared.of[STATE_SEEN];
        link->accrued = drove_touched_take(shard->features, width, accrued_slots, pool);
        link->wanted = drove_touched_take(shard->features, 0, wanted_slots, pool);
        if (is_remote(plan, i)) {
            link->request.peer = link->answer.peer = i;
            link->request.bytes = drove_pool_take(pool, drove_request_room(plan, shard), 1);
            link->answer.size = drove_answer_room(plan, shard);
            link->answer.bytes = drove_pool_take(pool, link->answer.size, 1);
        }
    }
}

void drove_client_init(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    struct server *server = server_of(worker);
    struct client *client = drove_pool_take_zeroed(&worker->pool, 1, sizeof *client);

    if (client == NULL) {
        return;
    }
    server->clients[worker->index] = client;
    client->on_server = worker->updater;
    if (revises(plan)) {
        drove_take_seen_sums(worker, &client->on_server);
    }
    client->on_server.replica = (struct weight_state){0};
    client->on_server.is_racing = false;
    worker->updater.squares = NULL; /* the server measures the gradients */

    client->accrued = drove_pool_take_zeroed(&worker->pool, plan->tiles.dense_size, sizeof(float));
    client->links = drove_pool_take_zeroed(&worker->pool, server->shard_count, sizeof(struct link));
    init_links(worker, client);
}

void drove_client_resume(struct worker *worker)
{
    const struct client *client = client_of(worker);

    drove_fetch_weights(worker);
    if (revises(worker->plan)) {
        memcpy(client->on_server.shared.of[STATE_SEEN],
               worker->shared->state.of[STATE_GRADIENT_SUMS],
               worker->plan->model->size * sizeof(float));
    }
    for (size_t i = 0; i < server_of(worker)->shard_count; i++) {
        client->links[i].push.seen_steps = 0;
    }
}

static struct portion wanted_of(const struct server_shard *shard, const struct link *link,
                                bool fetches)
{
    return fetches ? (struct portion){shard->dense, link->wanted.count, link->wanted.columns + 1}
                   : (struct portion){0};
}

static void start_next_push(const struct server_shard *shard, struct link *link)
{
    memset(link->push.dense + shard->dense.first, 0, shard->dense.count * sizeof(float));
    drove_touched_clear(&link->accrued);
    link->push.seen_steps += link->push.steps;
    link->push.steps = link->push.rows = 0;
    link->owes_push = false;
}

/* A shard of this rank */

static void copy_portion(struct worker *worker, struct portion portion, const float *from,
                         float *to)
{
    const struct tensor *embedding = feature_tensor(worker->plan->model);

    memcpy(to + portion.dense.first, from + portion.dense.first, portion.dense.count * sizeof *to);
    for (size_t i = 0; i < portion.count; i++) {
        const size_t first = embedding->offset + portion.columns[i] * embedding->width;

        to[first] = from[first];
        if (embedding->width > 1) {
            memcpy(to + first, from + first, embedding->width * sizeof *to);
        }
    }
}

/* Among threads nothing is sent, so this counts what would be. */
static void count_bytes(struct worker *worker, struct portion portion, size_t lists)
{
    const struct plan *plan = worker->plan;
    const size_t values = (revises(plan) ? 2 : 1) * portion_floats(plan, portion);

    if (rank_count(plan->ranks) == 1) {
        worker->bytes_sent += (double)((values + lists * portion.count) * sizeof(float));
    }
}

static void fetch_nearby(struct worker *worker, struct server_shard *shard, struct link *link)
{
    const struct weight_state *shared = &worker->shared->state;
    const struct portion wanted = wanted_of(shard, link, true);

    wait_for_lock(worker, &shard->lock);
    copy_portion(worker, wanted, shared->of[STATE_WEIGHTS],
                 worker->updater.replica.of[STATE_WEIGHTS]);
    if (link->push.seen_sums != NULL) {
        copy_portion(worker, wanted, shared->of[STATE_GRADIENT_SUMS], link->push.seen_sums);
    }
    link->push.seen_steps = shard->steps;
    pthread_mutex_unlock(&shard->lock);

    count_bytes(worker, wanted, 1);
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

static void push_nearby(struct worker *worker, struct server_shard *shard, struct link *link)
{
    link->push.sparse = touched_rows(&link->accrued);
    drove_apply_push(worker, &client_of(worker)->on_server, shard, &link->push);
    count_bytes(worker, (struct portion){shard->dense, link->accrued.count, NULL}, 2);
    start_next_push(shard, link);
}

/* A shard of another rank */

static void write_request(struct worker *worker, const struct server_shard *shard,
                          struct link *link)
{
    struct request request = {
        .claimed_rows = server_of(worker)->own_rows,
        .worker = worker->index,
        .wanted = wanted_of(shard, link, link->owes_fetch),
    };

    if (link->owes_push) {
        request.push = link->push;
        request.push.sparse = touched_rows(&link->accrued);
    }
    link->request.size = drove_write_request(worker->plan, shard, &request, link->request.bytes);
    worker->bytes_sent += (double)link->request.size;
    if (link->owes_push) {
        start_next_push(shard, link);
    }

    link->is_fetching = link->owes_fetch;
    link->owes_fetch = link->is_late = link->is_overdue = false;
    link->state = LINK_WRITTEN;
}

static void read_answer(const struct worker *worker, const struct server_shard *shard,
                        struct link *link)
{
    const struct answer head = drove_read_answer(
        worker->plan, wanted_of(shard, link, link->is_fetching), link->answer.bytes,
        worker->updater.replica.of[STATE_WEIGHTS], link->push.seen_sums);

    if (link->is_fetching) {
        link->push.seen_steps = head.shard_steps;
    }
    link->state = LINK_IDLE;
}

static void wait_for_answer(struct worker *worker, size_t shard, double deadline)
{
    struct link *link = &client_of(worker)->links[shard];

    while (link->state != LINK_ANSWERED && seconds_now() < deadline) {
        drove_serve_or_yield(worker);
    }
    if (link->state == LINK_ANSWERED) {
        read_answer(worker, &server_of(worker)->shards[shard], link);
    } else {
        link->is_late = true;
    }
}

/* Sends what is owed on every link that is free, and waits for those answers. */
static void exchange(struct worker *worker, double patience)
{
    const struct server *server = server_of(worker);
    struct link *links = client_of(worker)->links;

    for (size_t i = 0; i < server->shard_count; i++) {
        if (links[i].state == LINK_IDLE && (links[i].owes_push || links[i].owes_fetch)) {
            write_request(worker, &server->shards[i], &links[i]);
        }
    }

    const double deadline = seconds_now() + patience;

    for (size_t i = 0; i < server->shard_count; i++) {
        if (links[i].state != LINK_IDLE && (!links[i].is_late || isinf(patience))) {
            wait_for_answer(worker, i, deadline);
        }
    }
    lap(&worker->stopwatch, PHASE_COMMUNICATION);
}

static void read_late_answers(const struct worker *worker)
{
    const struct server *server = server_of(worker);

    for (size_t i = 0; i < server->shard_count; i++) {
        if (client_of(worker)->links[i].state == LINK_ANSWERED) {
            read_answer(worker, &server->shards[i], &client_of(worker)->links[i]);
        }
    }
}

/* A shard takes one step for all that a late link holds back. A whole epoch can pass while another
 * rank has lost its core for a moment, and would then come to a single step. */
static void wait_if_far_ahead(struct worker *worker)
{
    const size_t most_rows =
        worker->plan->rows->count / worker->plan->workers / FEWEST_STEPS_OF_EPOCH;

    for (size_t i = 0; i < server_of(worker)->shard_count; i++) {
        struct link *link = &client_of(worker)->links[i];

        if (link->state != LINK_IDLE && !link->is_overdue && link->push.rows > most_rows) {
            link->is_overdue = true;
            wait_for_answer(worker, i, seconds_now() + LONG_PATIENCE_SECONDS);
            lap(&worker->stopwatch, PHASE_COMMUNICATION);
        }
    }
}

/* Either kind */

static void want(struct link *links, size_t shards, uint32_t column)
{
    struct link *link = &links[shard_of_feature(column, shards)];

    if (link->owes_fetch) {
        touch(&link->wanted, column, 0);
    }
}

static void list_wanted_rows(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const size_t shards = server_of(worker)->shard_count;
    struct link *links = client_of(worker)->links;

    for (size_t i = 0; i < async_of(worker)->chunk.positions.count; i++) {
        const struct sparse_row used = used_features(plan->rows, worker->rows[i]);

        for (size_t k = 0; k < used.count; k++) {
            want(links, shards, used.columns[k]);
        }
    }

    /* Noise reaches every weight. */
    for (uint32_t j = 0; plan->settings.steps.noise > 0 && j < plan->model->widths[0]; j++) {
        want(links, shards, j);
    }
}

/* Each worker starts at a shard of its own, so that they do not queue for the same locks. */
static size_t shard_in_turn(const struct worker *worker, size_t turn)
{
    return (worker->index + turn) % server_of(worker)->shard_count;
}

void drove_fetch(struct worker *worker)
{
    const struct server *server = server_of(worker);
    struct link *links = client_of(worker)->links;

    wait_if_far_ahead(worker);
    read_late_answers(worker);
    for (size_t i = 0; i < server->shard_count; i++) {
        links[i].owes_fetch = links[i].state == LINK_IDLE;
        if (links[i].owes_fetch) {
            drove_touched_clear(&links[i].wanted);
        }
    }
    if (is_sparse(worker->plan)) {
        list_wanted_rows(worker);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);

    for (size_t turn = 0; turn < server->shard_count; turn++) {
        const size_t i = shard_in_turn(worker, turn);

        if (!is_remote(worker->plan, i)) {
            fetch_nearby(worker, &server->shards[i], &links[i]);
            links[i].owes_fetch = false;
        }
    }
    if (server->post != NULL) {
        exchange(worker, PATIENCE_SECONDS);
    }
}

void drove_accrue_gradient(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct gradient_slice *gradient = &async_of(worker)->gradient;
    const struct sparse_gradient *rows = &gradient->rows;
    const size_t shards = server_of(worker)->shard_count;
    struct client *client = client_of(worker);

    plan->kernels->add_scaled(plan->tiles.dense_size, 1, gradient->dense, client->accrued);
    for (size_t i = 0; i < rows->count; i++) {
        struct touched *accrued =
            &client->links[shard_of_feature(rows->columns[i], shards)].accrued;
        const size_t width = accrued->width;
        const size_t slot = touch(accrued, rows->columns[i], rows->hits ? rows->hits[i] : 1);

        if (width == 1) {
            accrued->sums[slot] += rows->sums[i];
        } else {
            plan->kernels->add_scaled(width, 1, rows->sums + i * width,
                                      accrued->sums + slot * width);
        }
    }

    for (size_t i = 0; i < shards; i++) {
        client->links[i].push.steps++;
        client->links[i].push.rows += async_of(worker)->chunk.batch.count;
    }
    client->unpushed_steps++;
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

/* The rate is that of the replica's latest step. The number counts the pushes of all replicas, for
 * an optimiser that corrects its averages by it. */
static struct step step_on_server(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct step_settings *steps = &plan->settings.steps;
    const struct chunk *chunk = &async_of(worker)->chunk;
    const size_t position = (size_t)(chunk->start / chunk->pace) + chunk->batch.first;
    const size_t steps_before =
        worker->epoch->number * divide_up(plan->total_rows, steps->batch) + position / steps->batch;

    return drove_step(steps->optimizer, steps_before / plan->settings.parallel.push + 1,
                      worker->updater.step.rate, worker->epoch->rate->momentum);
}

static void push_or_owe(struct worker *worker)
{
    const struct server *server = server_of(worker);
    const struct step step = step_on_server(worker);
    struct client *client = client_of(worker);

    time_always(&worker->stopwatch);
    for (size_t turn = 0; turn < server->shard_count; turn++) {
        const size_t i = shard_in_turn(worker, turn);
        struct link *link = &client->links[i];

        link->push.last_step = step;
        link->owes_push = true;
        if (!is_remote(worker->plan, i)) {
            push_nearby(worker, &server->shards[i], link);
        }
    }
    client->unpushed_steps = 0;
    worker->tally.steps++;
}

void drove_push(struct worker *worker)
{
    push_or_owe(worker);
    if (server_of(worker)->post != NULL && !is_last_batch(&async_of(worker)->chunk)) {
        read_late_answers(worker);
        exchange(worker, PATIENCE_SECONDS);
    }
}

void drove_flush(struct worker *worker)
{
    if (client_of(worker)->unpushed_steps > 0) {
        push_or_owe(worker);
    }

    /* The first frees the links that were late, and the second sends what they had held back. */
    if (server_of(worker)->post != NULL) {
        exchange(worker, INFINITY);
        exchange(worker, INFINITY);
    }
}
