/* From plain rows to rows with all their features. */
#ifndef DROVE_FEATURES_MAKE_H
#define DROVE_FEATURES_MAKE_H

#include "features/words.h"

/* As drove_features_make. `corpora` is NULL, or has each text column, which saves reading it again.
 */
bool drove_make_rows(struct rows *rows, const struct schema *schema, const struct rows *plain,
                     const struct corpus *corpora, struct shard shard,
                     const struct feature_settings *settings, drove_error *error);

#endif
