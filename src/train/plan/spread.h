/* How much sparse rows differ from each other, which their length can hide. */
#ifndef DROVE_TRAIN_PLAN_SPREAD_H
#define DROVE_TRAIN_PLAN_SPREAD_H

#include "data/view.h"

/* A view's factor brings the length of a row to a standard size. Where that length comes from an
 * offset, or from one large feature, the other differences between rows end up tiny. This returns
 * the power of two that would bring those to the standard size, or 1 where they are large enough.
 */
double drove_spread_correction(const struct view *view, size_t total_rows,
                               const struct ranks *ranks);

#endif
