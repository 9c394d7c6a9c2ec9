/* Sums for a batch that touches much of an embedding one wide. Each entry is then added straight to
 * its column's cell, and one sweep afterwards lists the touched columns. That costs the embedding's
 * height, which is no more than a few times the entries, and the list comes out in the order of
 * memory. The sums have the same bits as those of touched.h. */
#ifndef DROVE_TRAIN_REDUCE_CELLS_H
#define DROVE_TRAIN_REDUCE_CELLS_H

#include "train/step/touched.h"

/* A sum and its hits, which one instruction adds to. */
typedef float cell __attribute__((vector_size(2 * sizeof(float))));

/* Whether batches of so many entries are better served by cells. */
bool drove_cells_suit(const struct tensor *embedding, double entries);

/* Adds the entries of these columns, in order, from the first `rows` rows of the pass's
 * activations. */
void drove_cells_add(cell *cells, const struct pass *pass, size_t rows, struct range columns);

/* Moves those of them that were touched into the lists of an empty set, and zeroes their cells. */
void drove_cells_collect(cell *cells, const struct pass *pass, struct range columns,
                         struct touched *touched);

#endif
