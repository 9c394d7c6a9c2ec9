/* The ordered reduction of a model's embedding, whose rows a sparse batch touches. Each worker sums
 * the columns that it owns, over all the batch's rows in order. There are several routes to that,
 * chosen for speed alone: all give the same bits. */
#ifndef DROVE_TRAIN_REDUCE_SPARSE_H
#define DROVE_TRAIN_REDUCE_SPARSE_H

#include "train/reduce/buckets.h"
#include "train/step/worker.h"

/* Slots and cells have a gap after each owner's columns, so that no two write to one cache line. */
struct sparse_reduction {
    uint32_t *slots;         /* NULL, or of every worker's touched set */
    cell *cells;             /* NULL, or where the sums are made instead */
    struct buckets *buckets; /* [workers], or NULL where each worker searches all rows itself */
};

void drove_sparse_init_shared(struct sparse_reduction *sparse, const struct plan *plan,
                              struct pool *pool);
void drove_sparse_init_worker(const struct sparse_reduction *sparse, struct worker *worker);

/* At the start of a step. */
void drove_sparse_begin(struct worker *worker);

/* Once the worker's pass has its activations, and before the barrier. */
void drove_sparse_send(const struct sparse_reduction *sparse, struct worker *worker);

/* After the barrier, for the first `rows` rows of the activations. */
void drove_sparse_receive(const struct sparse_reduction *sparse, struct worker *worker,
                          size_t rows);

/* At the end of the step: the worker's columns and their sums. */
struct sparse_gradient drove_sparse_end(const struct sparse_reduction *sparse,
                                        struct worker *worker);

#endif
