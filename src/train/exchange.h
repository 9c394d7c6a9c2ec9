/* The sum of a synchronous step's gradient over the ranks. Dense sums are added in place. Of a
 * table, the ranks exchange only the rows that they touched. */
#ifndef DROVE_TRAIN_EXCHANGE_H
#define DROVE_TRAIN_EXCHANGE_H

#include "train/run.h"

/* A row travels as a record of floats: the bits of its column, its hits, and its sums. */
struct exchange {
    float *sent;
    float *received;
    size_t records;  /* received */
    int64_t *counts; /* [ranks] */
    size_t *bytes;   /* [ranks] */
};

void drove_exchange_take(struct exchange *exchange, struct run *run);

/* Called by all workers. Each one's portion becomes a portion of the sum over all ranks. */
void drove_exchange(struct exchange *exchange, struct run *run, struct worker *worker);

#endif
