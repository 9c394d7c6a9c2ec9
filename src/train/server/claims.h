/* How replicas share an epoch's rows: each claims one fetch's worth at a time.
 *
 * A rank has only its own rows, so among ranks an epoch is as many rows as the data has, whoever
 * takes them. A fast rank may go through its rows twice, and a slow one leaves some for other
 * epochs. */
#ifndef DROVE_TRAIN_SERVER_CLAIMS_H
#define DROVE_TRAIN_SERVER_CLAIMS_H

#include "train/server/server.h"

/* For the leader, while the others stand still. */
void drove_open_claims(const struct worker *leader);

/* Whether rows are left, and nobody has said to stop. */
bool drove_has_unclaimed_rows(const struct worker *worker);

/* Draws the worker's next chunk. False, and its last chunk stays, if there is none. */
bool drove_claim_rows(struct worker *worker);

/* For the leader, once all workers have finished: settles the position that was reached. */
void drove_close_claims(const struct worker *leader);

#endif
