/* Derived features that grow with an update. Each list keeps its old members, in front. */
#ifndef DROVE_DATA_DERIVED_EXTEND_H
#define DROVE_DATA_DERIVED_EXTEND_H

#include "data/derived/derived.h"

/* The same crosses of columns and the same texts, with nothing learnt of them. Free the result also
 * after a failure. */
bool drove_derived_blank(struct derived *blank, const struct derived *derived, drove_error *error);

/* Adds what `more`, which was learnt from such a blank, has besides. */
bool drove_derived_merge(struct derived *derived, const struct derived *more, drove_error *error);

/* Whether `derived` can have been made of `old` by merging. */
bool drove_derived_extends(const struct derived *derived, const struct derived *old);

/* Fills places[] with where each of the old features is, if the derived ones begin at `first`. */
void drove_derived_places(const struct derived *derived, const struct derived *old, size_t first,
                          uint32_t *places);

#endif
