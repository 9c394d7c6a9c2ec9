/* Rows of any layout as lists of entries, for the passes that gather statistics. */
#ifndef DROVE_DATA_ROW_READER_H
#define DROVE_DATA_ROW_READER_H

#include "base/memory.h"
#include "data/view.h"

struct row_reader {
    const struct view *view;
    const struct kernels *kernels;
    uint32_t *every_column;
    float *values;
};

/* The reader's memory is the pool's. */
bool drove_row_reader_open(struct row_reader *reader, const struct view *view, struct pool *pool);

/* Valid until the next call. A rating has two entries of 1. */
struct sparse_row drove_read_row(const struct row_reader *reader, size_t row);

#endif
