#include "train/server/post.h"

#include "train/plan/threads.h"
#include "train/server/messages.h"
#include "train/step/revision.h"

#include <sched.h>

/* Requests share a channel. Each worker has one of its own for its answers. */
#define REQUEST_CHANNEL 0
#define ANSWER_CHANNEL(worker) (1 + (worker))

/* Looking for messages costs more than a small step, so it is done about this often. */
#define SERVING_SECONDS 10e-6

/* Another rank. */
struct peer {
    struct message request;
    struct message answer;
    struct message farewell; /* ours, to it */
    bool is_being_answered;
    bool has_left;
    size_t claimed_rows;
};

struct post {
    struct peer *peers; /* [ranks] */
    float *dense;       /* for a request's sums, laid out as the parameters */
    float *seen;
    struct request farewell;
    size_t steps_between_serving;
    size_t steps;
};

static bool check_sizes(const struct plan *plan, const struct server *server, drove_error *error)
{
    for (size_t i = 0; i < server->shard_count; i++) {
        if (drove_request_room(plan, &server->shards[i]) > MOST_MESSAGE_BYTES) {
            return FAIL(error, DROVE_BAD_OPTION,
                        "a shard of this model is too large for one message: use more ranks");
        }
    }
    return true;
}

struct post *drove_post_take(const struct plan *plan, const struct server *server,
                             struct pool *pool)
{
    const size_t ranks = rank_count(plan->ranks);

    if (ranks == 1) {
        return NULL;
    }
    pool->failed = pool->failed || !check_sizes(plan, server, pool->error);

    const struct server_shard *own = &server->shards[rank_index(plan->ranks)];
    struct peer *peers = drove_pool_take_zeroed(pool, ranks, sizeof *peers);
    struct post *post = drove_pool_take(pool, 1, sizeof *post);

    if (post == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < ranks; i++) {
        peers[i].request.peer = peers[i].answer.peer = peers[i].farewell.peer = i;
        peers[i].request.size = drove_request_room(plan, own);
        peers[i].request.bytes = drove_pool_take(pool, peers[i].request.size, 1);
        peers[i].answer.bytes = drove_pool_take(pool, drove_answer_room(plan, own), 1);
    }
    *post = (struct post){
        .peers = peers,
        .dense = drove_pool_take(pool, plan->tiles.dense_size, sizeof(float)),
        .seen = revises(plan) ? drove_pool_take(pool, plan->model->size, sizeof(float)) : NULL,
        .steps_between_serving = (size_t)(SERVING_SECONDS / drove_step_seconds(plan->problem)),
    };
    return post;
}

void drove_open_post(const struct worker *leader)
{
    const struct ranks *ranks = leader->plan->ranks;

    for (size_t i = 0; i < ranks->count; i++) {
        struct peer *peer = &server_of(leader)->post->peers[i];

        peer->claimed_rows = 0;
        peer->has_left = i == ranks->index;
        if (!peer->has_left) {
            ranks->receive(ranks->context, &peer->request);
        }
    }
}

static void hear_of_rows(struct server *server, struct peer *peer, size_t claimed_rows)
{
    if (claimed_rows > peer->claimed_rows) {
        server->position += claimed_rows - peer->claimed_rows;
        peer->claimed_rows = claimed_rows;
    }
}

static void answer(struct worker *leader, struct peer *peer, const struct request *request)
{
    const struct ranks *ranks = leader->plan->ranks;
    struct server *server = server_of(leader);
    struct server_shard *shard = &server->shards[ranks->index];

    if (request->push.steps > 0) {
        drove_apply_push(leader, &client_of(leader)->on_server, shard, &request->push);
    }

    pthread_mutex_lock(&shard->lock);
    peer->answer.size =
        drove_write_answer(leader->plan, (struct answer){server->own_rows, shard->steps},
                           request->wanted, &leader->shared->state, peer->answer.bytes);
    pthread_mutex_unlock(&shard->lock);

    peer->answer.channel = ANSWER_CHANNEL(request->worker);
    ranks->send(ranks->context, &peer->answer);
    peer->is_being_answered = true;
    leader->bytes_sent += (double)peer->answer.size;
}

/* Returns whether it has answered a request. */
static bool serve_peer(struct worker *leader, struct peer *peer)
{
    const struct ranks *ranks = leader->plan->ranks;
    struct server *server = server_of(leader);

    if (peer->is_being_answered) {
        peer->is_being_answered = !ranks->has_passed(ranks->context, &peer->answer);
    }
    if (peer->is_being_answered || peer->has_left ||
        !ranks->has_passed(ranks->context, &peer->request)) {
        return false;
    }

    const struct request request =
        drove_read_request(leader->plan, &server->shards[ranks->index], peer->request.bytes,
                           server->post->dense, server->post->seen);

    hear_of_rows(server, peer, request.claimed_rows);
    if (request.is_farewell) {
        peer->has_left = true;
        server->is_over = true;
        return false;
    }
    answer(leader, peer, &request);
    ranks->receive(ranks->context, &peer->request);
    return true;
}

static void carry(const struct worker *leader, size_t worker, size_t shard)
{
    const struct ranks *ranks = leader->plan->ranks;
    struct server *server = server_of(leader);
    struct link *link = &server->clients[worker]->links[shard];

    if (link->state == LINK_WRITTEN) {
        link->request.channel = REQUEST_CHANNEL;
        link->answer.channel = ANSWER_CHANNEL(worker);
        ranks->receive(ranks->context, &link->answer);
        ranks->send(ranks->context, &link->request);
        link->state = LINK_SENT;
    } else if (link->state == LINK_SENT && ranks->has_passed(ranks->context, &link->request) &&
               ranks->has_passed(ranks->context, &link->answer)) {
        const struct answer *head = link->answer.bytes;

        hear_of_rows(server, &server->post->peers[shard], head->claimed_rows);
        link->state = LINK_ANSWERED;
    }
}

void drove_serve(struct worker *leader)
{
    const struct plan *plan = leader->plan;

    for (size_t rank = 0; rank < plan->ranks->count; rank++) {
        size_t served = 0;

        for (size_t worker = 0; worker < plan->workers; worker++) {
            carry(leader, worker, rank);
        }
        while (served++ < plan->total_workers &&
               serve_peer(leader, &server_of(leader)->post->peers[rank])) {
        }
    }
}

static bool has_leaders_thread(const struct worker *worker)
{
    return server_of(worker)->post != NULL && worker->member->index == 0;
}

void drove_serve_if_due(struct worker *worker)
{
    struct post *post = server_of(worker)->post;

    if (has_leaders_thread(worker) && ++post->steps > post->steps_between_serving) {
        post->steps = 0;
        time_always(&worker->stopwatch);
        drove_serve(worker);
        lap(&worker->stopwatch, PHASE_COMMUNICATION);
    }
}

void drove_serve_or_yield(struct worker *worker)
{
    if (has_leaders_thread(worker)) {
        drove_serve(worker);
    }
    sched_yield();
}

void drove_close_post(struct worker *leader)
{
    const struct ranks *ranks = leader->plan->ranks;
    struct server *server = server_of(leader);
    struct post *post = server->post;

    post->farewell = (struct request){.claimed_rows = server->own_rows, .is_farewell = true};
    for (size_t i = 0; i < ranks->count; i++) {
        post->peers[i].farewell.bytes = &post->farewell;
        post->peers[i].farewell.size = sizeof post->farewell;
        if (i != ranks->index) {
            ranks->send(ranks->context, &post->peers[i].farewell);
        }
    }

    for (size_t i = 0; i < ranks->count; i++) {
        struct peer *peer = &post->peers[i];

        while (i != ranks->index && (!peer->has_left || peer->is_being_answered ||
                                     !ranks->has_passed(ranks->context, &peer->farewell))) {
            drove_serve_or_yield(leader);
        }
    }
}
