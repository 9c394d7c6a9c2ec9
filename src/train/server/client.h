/* A replica's side of the parameter server.
 *
 * A shard on another rank may be slow to answer. The replica waits a millisecond for it, and then
 * goes on with its own copy of those weights, and keeps accruing their gradients, until the answer
 * has come. So a slow rank makes its shard stale, and holds up nobody. */
#ifndef DROVE_TRAIN_SERVER_CLIENT_H
#define DROVE_TRAIN_SERVER_CLIENT_H

#include "train/server/link.h"

/* About what drove_client_init takes. */
double drove_client_bytes(const struct plan *plan);

/* For a worker that has its replica. */
void drove_client_init(struct worker *worker);

/* Starts the replica from the shared state, which no worker may be writing. */
void drove_client_resume(struct worker *worker);

/* Brings up to date the weights that the worker's chunk of rows will use. */
void drove_fetch(struct worker *worker);

/* Adds the gradient that the worker has just found to what it will push. */
void drove_accrue_gradient(struct worker *worker);

/* Hands each shard its part of that. To another rank, a push at the end of a chunk travels with the
 * next fetch. */
void drove_push(struct worker *worker);

/* Pushes what is left, and waits until every shard has applied it. */
void drove_flush(struct worker *worker);

#endif
