/* Features that are made from a table's columns: the words and n-grams of texts, and the pairs of
 * categories. No result depends on the number of workers.
 *
 * A reader gives plain rows: sparse ones, with the columns' own features and the raw texts. */
#ifndef DROVE_FEATURES_FEATURES_H
#define DROVE_FEATURES_FEATURES_H

#include "data/dataset.h"

/* The most words of a text, n-grams of each length, and crossed categories. The rarest go. */
#define MAX_TERMS ((size_t)4000000)

struct feature_settings {
    size_t workers;
    size_t most_terms;
    size_t part_bytes; /* about so much of the plain rows is worth a task of its own */
    const char *name;  /* of the data, for messages */
    const struct warnings *warnings;
};

/* Makes rows with all of the schema's features from the plain rows that `shard` keeps. A failure
 * leaves {0}. */
bool drove_features_make(struct rows *rows, const struct schema *schema, const struct rows *plain,
                         struct shard shard, const struct feature_settings *settings,
                         drove_error *error);

/* The same, after learning from all of the plain rows the crosses and vocabularies that the schema
 * asks for, and adding them to its features. */
bool drove_features_learn(struct rows *rows, struct schema *schema, const struct rows *plain,
                          struct shard shard, const struct feature_settings *settings,
                          drove_error *error);

/* Adds to a schema that has learnt its crosses and vocabularies what these rows have besides. */
bool drove_features_extend(struct schema *schema, const struct rows *plain,
                           const struct feature_settings *settings, drove_error *error);

#endif
