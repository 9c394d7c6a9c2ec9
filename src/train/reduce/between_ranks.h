/* The sum of a synchronous step's gradient over the ranks. Dense sums are added in place. Of a
 * embedding, the ranks exchange only the rows that they touched. */
#ifndef DROVE_TRAIN_REDUCE_BETWEEN_RANKS_H
#define DROVE_TRAIN_REDUCE_BETWEEN_RANKS_H

#include "train/step/worker.h"

/* A row travels as a record of floats: the bits of its column, its hits, and its sums. */
struct exchange {
    float *sent;
    float *received;
    size_t records;  /* received */
    int64_t *counts; /* [ranks] */
    size_t *bytes;   /* [ranks] */
};

void drove_exchange_init(struct exchange *exchange, const struct plan *plan, struct pool *pool);

/* Called by all workers. Each one's slice becomes a slice of the sum over all ranks. */
void drove_sum_between_ranks(struct exchange *exchange, struct worker *worker);

#endif
