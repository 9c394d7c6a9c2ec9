/* What a replica keeps for its dealings with the server. */
#ifndef DROVE_TRAIN_SERVER_LINK_H
#define DROVE_TRAIN_SERVER_LINK_H

#include "train/server/server.h"

/* A link has at most one request under way. Its worker and the leader pass it back and forth. */
enum link_state {
    LINK_IDLE,
    LINK_WRITTEN, /* for the leader to send */
    LINK_SENT,
    LINK_ANSWERED, /* for the worker to read */
};

/* Between one replica and one shard. */
struct link {
    struct push push;       /* accrued so far */
    struct touched accrued; /* its rows of the embedding */
    struct touched wanted;  /* by the present fetch; it has no sums */
    bool owes_push;
    bool owes_fetch;

    /* To a shard on another rank: */
    _Atomic enum link_state state;
    bool is_fetching;
    bool is_late;    /* its answer has been waited for once, in vain */
    bool is_overdue; /* and once more, for longer */
    struct message request;
    struct message answer;
};

struct client {
    struct link *links;       /* [shards] */
    struct updater on_server; /* writes the shared state, where the worker's writes its replica */
    float *accrued;           /* the dense sums of all the links */
    size_t unpushed_steps;
};

static inline struct client *client_of(const struct worker *worker)
{
    return server_of(worker)->clients[worker->index];
}

#endif
