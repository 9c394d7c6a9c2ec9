/* An update by SGD, which fits the new rows and would forget the old. */
#ifndef DROVE_TRAIN_UPDATE_BLEND_H
#define DROVE_TRAIN_UPDATE_BLEND_H

#include "train/update/evidence.h"

/* Moves the trained parameters back towards the old ones. Those that are new stay as they are.
 * `frequencies` is the profile's. */
void drove_blend(struct model *trained, const struct inheritance *inheritance,
                 const struct row_counts *counts, const uint32_t *frequencies);

#endif
