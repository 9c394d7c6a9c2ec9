/* Many narrow dense rows at once.
 *
 * A shuffled row of a few cache lines takes less time to use than to arrive from memory, and a core
 * has only a dozen or so lines on their way at a time. So one short loop keeps that many under way
 * without a pause, and scales each row as it copies it. */
#ifndef DROVE_DATA_NARROW_ROWS_H
#define DROVE_DATA_NARROW_ROWS_H

#include "data/view.h"

/* Whether the rows are dense floats, few enough to gain from this. */
bool drove_has_narrow_rows(const struct view *view);

/* Gives the bits of drove_view_dense for rows[count], in values[count x features]. The `upcoming`
 * rows that follow in the list may be prefetched. */
void drove_fetch_narrow_rows(const struct view *view, enum isa isa, const uint32_t *rows,
                             size_t count, size_t upcoming, float *values);

#endif
