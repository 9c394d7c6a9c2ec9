/* Learning a text column's vocabulary: every word, and each n-gram that two or more rows have. */
#ifndef DROVE_FEATURES_VOCABULARY_H
#define DROVE_FEATURES_VOCABULARY_H

#include "features/words.h"

/* Fills the schema's vocabulary number `text`. Free the corpus also after a failure. */
bool drove_vocabulary_learn(struct corpus *corpus, struct schema *schema, size_t text,
                            const struct rows *plain, const struct feature_settings *settings,
                            drove_error *error);

#endif
