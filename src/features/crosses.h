/* Crossed columns: a feature for each pair of categories that occurs in a training row. */
#ifndef DROVE_FEATURES_CROSSES_H
#define DROVE_FEATURES_CROSSES_H

#include "features/features.h"

/* Fills the schema's `crossed`. */
bool drove_crosses_learn(struct schema *schema, const struct rows *plain,
                         const struct feature_settings *settings, drove_error *error);

/* Lists the pairs of features that a plain row has in the crossed columns, at most one a cross, and
 * returns how many. `features` is scratch room for one number a column. */
size_t drove_crosses_of_row(const struct schema *schema, const struct rows *plain, size_t row,
                            uint32_t *features, struct pair *pairs);

#endif
