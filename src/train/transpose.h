/* The ordered reduction of a model's table, whose rows a sparse batch touches. Each worker sums the
 * columns that it owns, over all the batch's rows in order. There are several routes to that,
 * chosen for speed alone: all give the same bits. */
#ifndef DROVE_TRAIN_TRANSPOSE_H
#define DROVE_TRAIN_TRANSPOSE_H

#include "train/buckets.h"
#include "train/worker.h"

struct transposition {
    uint32_t *slots;         /* NULL, or of every worker's touched set */
    cell *cells;             /* NULL, or where the sums are made instead */
    struct buckets *buckets; /* [workers], or NULL where each worker searches all rows itself */
};

void drove_transpose_arrange(struct transposition *transposition, struct run *run);
void drove_transpose_equip(const struct transposition *transposition, const struct run *run,
                           struct worker *worker);

/* At the start of a step. */
void drove_transpose_begin(const struct run *run, struct worker *worker);

/* Once the worker's pass has its factors, and before the barrier. */
void drove_transpose_send(const struct transposition *transposition, const struct worker *worker);

/* After the barrier, for the first `rows` rows of the factors. */
void drove_transpose_receive(const struct transposition *transposition, const struct run *run,
                             struct worker *worker, size_t rows);

/* At the end of the step: the worker's columns and their sums. */
struct table_rows drove_transpose_end(const struct transposition *transposition,
                                      const struct run *run, struct worker *worker);

#endif
