/* Finding one schema's features in another. */
#ifndef DROVE_DATA_MATCH_H
#define DROVE_DATA_MATCH_H

#include "data/id_map.h"

/* In a match: the model chose to do without this feature, so it does not count as unseen. */
#define UNUSED_COLUMN (NO_COLUMN - 1)

/* [data->features], for the caller to free: the model's column for each of the data's features,
 * NO_COLUMN or UNUSED_COLUMN. NULL if the two cannot be matched beyond doubt. `index` is NULL, or
 * the map of a model that has ids, which saves making one. */
uint32_t *drove_match_features(const struct schema *data, const struct schema *model,
                               const struct id_map *index, drove_error *error);

#endif
