#include "train/server/messages.h"

#include "train/step/revision.h"

#include <string.h>

/* A place in a message. Every item after the head takes four bytes. */
struct cursor {
    const struct plan *plan;
    char *next;
};

static void *take(struct cursor *cursor, size_t items)
{
    void *first = cursor->next;

    cursor->next += items * sizeof(float);
    return first;
}

static void put(struct cursor *cursor, const void *items, size_t count)
{
    if (count > 0) {
        memcpy(take(cursor, count), items, count * sizeof(float));
    }
}

static struct embedding embedding_in(const struct plan *plan, float *values)
{
    const struct tensor *tensor = feature_tensor(plan->model);

    return (struct embedding){.shared = values + tensor->offset, .width = tensor->width};
}

/* From values that are laid out as the parameters, and back. */
static void put_portion(struct cursor *cursor, struct portion portion, float *values)
{
    const struct embedding embedding = embedding_in(cursor->plan, values);

    put(cursor, values + portion.dense.first, portion.dense.count);
    cursor->plan->kernels->gather(&embedding, portion.count, portion.columns,
                                  take(cursor, portion.count * embedding.width));
}

static void take_portion(struct cursor *cursor, struct portion portion, float *values)
{
    const struct embedding embedding = embedding_in(cursor->plan, values);

    memcpy(values + portion.dense.first, take(cursor, portion.dense.count),
           portion.dense.count * sizeof *values);
    cursor->plan->kernels->scatter(&embedding, portion.count, portion.columns,
                                   take(cursor, portion.count * embedding.width));
}

static size_t most_value_bytes(const struct plan *plan, const struct server_shard *shard)
{
    const struct portion all = {shard->dense, shard->features, NULL};

    return (revises(plan) ? 2 : 1) * portion_floats(plan, all) * sizeof(float);
}

size_t drove_request_room(const struct plan *plan, const struct server_shard *shard)
{
    const size_t lists = 3; /* the pushed columns, their hits, and the wanted columns */

    return sizeof(struct request) + most_value_bytes(plan, shard) +
           lists * shard->features * sizeof(float);
}

size_t drove_answer_room(const struct plan *plan, const struct server_shard *shard)
{
    return sizeof(struct answer) + most_value_bytes(plan, shard);
}

size_t drove_write_request(const struct plan *plan, const struct server_shard *shard,
                           const struct request *request, void *message)
{
    const struct push *push = &request->push;
    const struct sparse_gradient *rows = &push->sparse;
    struct cursor cursor = {plan, (char *)message + sizeof *request};

    memcpy(message, request, sizeof *request);
    if (push->steps > 0) {
        put(&cursor, push->dense + shard->dense.first, shard->dense.count);
        put(&cursor, rows->columns, rows->count);
        put(&cursor, rows->hits, rows->count);
        put(&cursor, rows->sums, rows->count * feature_tensor(plan->model)->width);
    }
    if (push->steps > 0 && revises(plan)) {
        put_portion(&cursor, (struct portion){shard->dense, rows->count, rows->columns},
                    push->seen_sums);
    }
    put(&cursor, request->wanted.columns, request->wanted.count);
    return (size_t)(cursor.next - (char *)message);
}

struct request drove_read_request(const struct plan *plan, const struct server_shard *shard,
                                  void *message, float *dense, float *seen)
{
    struct request request;
    struct sparse_gradient *rows = &request.push.sparse;
    struct cursor cursor = {plan, (char *)message + sizeof request};

    memcpy(&request, message, sizeof request);
    request.push.dense = dense;
    request.push.seen_sums = seen;
    if (request.push.steps > 0) {
        take_portion(&cursor, (struct portion){.dense = shard->dense}, dense);
        rows->columns = take(&cursor, rows->count);
        rows->hits = take(&cursor, rows->count);
        rows->sums = take(&cursor, rows->count * feature_tensor(plan->model)->width);
    }
    if (request.push.steps > 0 && revises(plan)) {
        take_portion(&cursor, (struct portion){shard->dense, rows->count, rows->columns}, seen);
    }
    request.wanted.columns = take(&cursor, request.wanted.count);
    return request;
}

size_t drove_write_answer(const struct plan *plan, struct answer head, struct portion wanted,
                          const struct weight_state *state, void *message)
{
    struct cursor cursor = {plan, (char *)message + sizeof head};

    memcpy(message, &head, sizeof head);
    put_portion(&cursor, wanted, state->of[STATE_WEIGHTS]);
    if (revises(plan)) {
        put_portion(&cursor, wanted, state->of[STATE_GRADIENT_SUMS]);
    }
    return (size_t)(cursor.next - (char *)message);
}

struct answer drove_read_answer(const struct plan *plan, struct portion wanted, void *message,
                                float *weights, float *seen)
{
    struct answer head;
    struct cursor cursor = {plan, (char *)message + sizeof head};

    memcpy(&head, message, sizeof head);
    take_portion(&cursor, wanted, weights);
    if (revises(plan)) {
        take_portion(&cursor, wanted, seen);
    }
    return head;
}
