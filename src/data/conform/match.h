/* Finding one schema's features in another. */
#ifndef DROVE_DATA_CONFORM_MATCH_H
#define DROVE_DATA_CONFORM_MATCH_H

#include "data/id_map.h"

/* In a match: the model chose to do without this feature, so it does not count as unseen. */
#define UNUSED_COLUMN (NO_COLUMN - 1)

/* [data->features], for the caller to free: the model's column for each of the data's features,
 * NO_COLUMN or UNUSED_COLUMN. NULL if the two cannot be matched beyond doubt. `index` is NULL, or
 * the map of a model that has ids, which saves making one. */
uint32_t *drove_match_features(const struct schema *data, const struct schema *model,
                               const struct id_map *index, drove_error *error);

/* Fails if the data's targets come from another column, although it has the model's label. */
bool drove_match_label(const struct schema *data, const struct schema *model, const char *path,
                       drove_error *error);

/* For going on from a model: names each column that would give features but is new to it. */
void drove_warn_of_new_columns(const struct schema *data, const struct schema *model,
                               const char *path, const struct warnings *warnings);

/* IDX bytes mean byte / 255 and other arrays mean what they hold, so the same picture can arrive
 * on two scales. A value this large is surely on the other one. */
#define UNDIVIDED_PIXEL 2.0F

#define UNDIVIDED_PIXEL_MESSAGE                                                                   \
    "the model was trained on IDX bytes, which are read as value / 255, but a value here is %g: " \
    "divide the pixels by 255"

#define UNEXPECTED_PIXELS_MESSAGE                                                             \
    "IDX bytes are read as value / 255, but the model was trained on other data, perhaps on " \
    "another scale: give it NPY or the like, scaled as its training data was"

#endif
