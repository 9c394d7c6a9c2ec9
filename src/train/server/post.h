/* The server among ranks. Only a rank's leader may talk to the others, so between its own steps it
 * carries its workers' requests, and answers those for its shard. Nothing here is collective.
 *
 * No rank hands out the rows. Every message says how many its rank has claimed, and the epoch ends
 * when a rank has heard of as many as there are. It then bids the others farewell. */
#ifndef DROVE_TRAIN_SERVER_POST_H
#define DROVE_TRAIN_SERVER_POST_H

#include "train/server/link.h"

/* NULL on one rank. */
struct post *drove_post_take(const struct plan *plan, const struct server *server,
                             struct pool *pool);

/* These three are for the leader's thread. */
void drove_open_post(const struct worker *leader);

/* Does what can be done without waiting. */
void drove_serve(struct worker *leader);

/* Once no worker of this rank has a request under way: serves until no other rank has one. */
void drove_close_post(struct worker *leader);

/* For any worker: serves if it has the leader's thread, and unless it is due to, does nothing. */
void drove_serve_if_due(struct worker *worker);

/* For any worker, in a loop that waits for other ranks. */
void drove_serve_or_yield(struct worker *worker);

#endif
