/* What travels between a replica and a shard on another rank. A request holds a push, a fetch or
 * both, and every request gets one answer. Of the embedding, both hold only the rows concerned.
 *
 *     request:  head | dense sums | columns, hits, sums | seen sums | wanted columns
 *     answer:   head | weights | gradient sums
 *
 * The seen sums and the gradient sums are there only for an optimiser that revises. */
#ifndef DROVE_TRAIN_SERVER_MESSAGES_H
#define DROVE_TRAIN_SERVER_MESSAGES_H

#include "train/server/server.h"

struct request {
    uint64_t claimed_rows; /* by the sender's rank, in this epoch */
    size_t worker;
    bool is_farewell; /* the rank will ask nothing more in this epoch */
    struct push push; /* none if it has no steps */
    struct portion wanted;
};

struct answer {
    uint64_t claimed_rows;
    uint64_t shard_steps;
};

/* The most bytes in each. */
size_t drove_request_room(const struct plan *plan, const struct server_shard *shard);
size_t drove_answer_room(const struct plan *plan, const struct server_shard *shard);

/* The writers return the message's size. */
size_t drove_write_request(const struct plan *plan, const struct server_shard *shard,
                           const struct request *request, void *message);

/* Its lists stay in the message. What is laid out as the parameters goes to `dense` and `seen`. */
struct request drove_read_request(const struct plan *plan, const struct server_shard *shard,
                                  void *message, float *dense, float *seen);

size_t drove_write_answer(const struct plan *plan, struct answer head, struct portion wanted,
                          const struct weight_state *state, void *message);

/* Into a replica's weights and its seen sums. */
struct answer drove_read_answer(const struct plan *plan, struct portion wanted, void *message,
                                float *weights, float *seen);

#endif
