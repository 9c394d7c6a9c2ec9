/* Example and class weights, arranged so that the mean loss is the weighted mean. */
#ifndef DROVE_DATA_WEIGHTING_H
#define DROVE_DATA_WEIGHTING_H

#include "base/memory.h"
#include "data/view.h"

/* Sets the view's weight factor and, to `balance`, class weights that give every class the same
 * total. They live in the pool. */
bool drove_weigh_rows(struct view *view, bool balance, const struct ranks *ranks,
                      struct pool *pool);

#endif
