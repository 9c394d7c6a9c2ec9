/* What a data set's features and targets mean. A model keeps the schema of its training data, and
 * other files are read against it. */
#ifndef DROVE_DATA_SCHEMA_H
#define DROVE_DATA_SCHEMA_H

#include "data/derived/derived.h"

enum source {
    SOURCE_IDS,     /* LIBSVM and CSR arrays: a feature has a number of the user's choice */
    SOURCE_GRID,    /* IDX, NPY and dense arrays: a feature is a position */
    SOURCE_TABLE,   /* named columns of numbers and categories */
    SOURCE_RATINGS, /* a feature is a user or an item */
};

enum task {
    TASK_AUTO, /* only in settings: classes for two labels, words, or up to 20 whole numbers */
    TASK_CLASSIFY,
    TASK_REGRESS,
    TASK_NONE, /* no targets are used */
};

enum column_kind {
    COLUMN_NUMBER,   /* one feature */
    COLUMN_CATEGORY, /* one feature a category, 1 where the row has it */
    COLUMN_LABEL,
    COLUMN_WEIGHT,
    COLUMN_IGNORED,
    COLUMN_TEXT, /* no feature of its own, but a vocabulary among the derived ones */
};

/* Which other spellings stand for a table's category or class. */
enum case_rule {
    CASE_ANY,     /* those in any letter case: the only rule of file version 1 */
    CASE_REGULAR, /* those in lower, upper or title case */
    CASE_EXACT,   /* none */
};

struct column {
    char *name; /* from the header, or the position from 1 where there is none */
    enum column_kind kind;
    size_t first_feature;
    struct names categories;
    double offset; /* taken off each number before it is rounded to a float; mostly 0 */
};

static inline size_t features_in_column(const struct column *column)
{
    return column->kind == COLUMN_NUMBER ? 1 : column->categories.count;
}

/* In `entities`, an id follows one of these letters. */
#define USER_PREFIX 'u'
#define ITEM_PREFIX 'i'

#define ENCODING_NAME_SIZE 48

struct schema {
    enum source source;
    size_t features;

    uint32_t *ids; /* SOURCE_IDS: [features], the most frequent first, ties by id */

    bool is_pixels; /* SOURCE_GRID: IDX bytes, each read as byte / 255 */

    struct column *columns; /* SOURCE_TABLE: all of the file's, in its order */
    size_t column_count;
    bool has_header;
    enum case_rule case_rule;
    struct derived derived;

    struct names entities; /* SOURCE_RATINGS: [features], the most frequent first */

    enum task task;
    struct names classes; /* TASK_CLASSIFY: numbers in ascending order, or words in byte order */
    double target_offset; /* TASK_REGRESS: as a column's offset */

    char encoding[ENCODING_NAME_SIZE]; /* as --encoding gave it, or empty */
};

/* Pairs of a user and an item, with no rating. */
static inline bool is_implicit_feedback(const struct schema *schema)
{
    return schema->source == SOURCE_RATINGS && schema->task == TASK_NONE;
}

/* Those that are not derived, and come first. */
static inline size_t plain_features(const struct schema *schema)
{
    return schema->features - drove_derived_count(&schema->derived);
}

/* Gives each column of text an empty vocabulary, for n-grams of up to `longest` words. */
bool drove_schema_add_vocabularies(struct schema *schema, size_t longest, drove_error *error);

bool drove_schema_copy(struct schema *copy, const struct schema *schema, drove_error *error);
bool drove_schema_equal(const struct schema *a, const struct schema *b);
void drove_schema_free(struct schema *schema);

/* Whether any column of numbers has an offset. */
bool drove_schema_has_offsets(const struct schema *schema);

/* For messages: "a table", "ratings". */
const char *drove_source_name(enum source source);

/* For people: "17", "age", "sex=female", "sex=female & class=3", "review=not good", "user 42".
 * Cut off to fit. */
void drove_schema_feature_name(const struct schema *schema, size_t feature, char *name,
                               size_t size);

/* The same for a table's features in ascending order, without searching the columns anew for each.
 * `*cursor` starts at 0. */
void drove_schema_next_feature_name(const struct schema *schema, size_t feature, size_t *cursor,
                                    char *name, size_t size);

#endif
