/* Cells of free text, on their way from a reader to src/features. Starts as {0}. */
#ifndef DROVE_DATA_DERIVED_TEXTS_H
#define DROVE_DATA_DERIVED_TEXTS_H

#include "base/error.h"
#include "base/sizes.h"

struct texts {
    size_t count;
    char *bytes; /* the cells, end to end */
    size_t byte_capacity;
    size_t *ends; /* [count] into bytes */
    size_t end_capacity;
};

/* How many bytes the first `cells` cells hold. */
static inline size_t text_bytes_before(const struct texts *texts, size_t cells)
{
    return cells > 0 ? texts->ends[cells - 1] : 0;
}

/* Where a cell lies in `bytes`. */
static inline struct range text_at(const struct texts *texts, size_t cell)
{
    const size_t first = text_bytes_before(texts, cell);

    return (struct range){first, texts->ends[cell] - first};
}

bool drove_texts_add(struct texts *texts, const char *text, size_t length, drove_error *error);

/* Appending many cells in two steps: making room, which is quick, and copying their bytes to the
 * cell that was `count` before, which several workers may do at once. */
bool drove_texts_extend(struct texts *texts, const struct texts *more, drove_error *error);
void drove_texts_fill(const struct texts *texts, size_t first_cell, const struct texts *more);

void drove_texts_free(struct texts *texts);

#endif
