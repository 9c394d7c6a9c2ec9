#include "data/schema.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool drove_schema_add_vocabularies(struct schema *schema, size_t longest, drove_error *error)
{
    struct derived *derived = &schema->derived;
    size_t capacity = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].kind != COLUMN_TEXT) {
            continue;
        }
        if (!drove_reserve(&derived->vocabularies, &capacity, derived->vocabulary_count + 1,
                           sizeof *derived->vocabularies, error)) {
            return false;
        }
        derived->vocabularies[derived->vocabulary_count++] =
            (struct vocabulary){.column = i, .longest = longest};
    }
    return true;
}

static bool copy_ids(struct schema *copy, const struct schema *schema, drove_error *error)
{
    if (schema->ids == NULL) {
        return true;
    }
    copy->ids = drove_duplicate(schema->ids, schema->features, sizeof *copy->ids, error);
    return copy->ids != NULL;
}

static bool copy_columns(struct schema *copy, const struct schema *schema, drove_error *error)
{
    if (schema->column_count == 0) {
        return true;
    }
    copy->columns = drove_allocate(schema->column_count, sizeof *copy->columns, error);
    if (copy->columns == NULL) {
        return false;
    }
    copy->column_count = schema->column_count;

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *from = &schema->columns[i];
        struct column *to = &copy->columns[i];

        to->kind = from->kind;
        to->first_feature = from->first_feature;
        to->offset = from->offset;
        to->name = drove_copy_text(from->name, strlen(from->name), error);
        if (to->name == NULL || !drove_names_copy(&to->categories, &from->categories, error)) {
            return false;
        }
    }
    return true;
}

bool drove_schema_copy(struct schema *copy, const struct schema *schema, drove_error *error)
{
    *copy = (struct schema){
        .source = schema->source,
        .features = schema->features,
        .is_pixels = schema->is_pixels,
        .has_header = schema->has_header,
        .case_rule = schema->case_rule,
        .task = schema->task,
        .target_offset = schema->target_offset,
    };
    memcpy(copy->encoding, schema->encoding, sizeof copy->encoding);

    if (!copy_ids(copy, schema, error) || !copy_columns(copy, schema, error) ||
        !drove_derived_copy(&copy->derived, &schema->derived, error) ||
        !drove_names_copy(&copy->entities, &schema->entities, error) ||
        !drove_names_copy(&copy->classes, &schema->classes, error)) {
        drove_schema_free(copy);
        return false;
    }
    return true;
}

static bool columns_equal(const struct column *a, const struct column *b)
{
    const bool has_features = a->kind == COLUMN_NUMBER || a->kind == COLUMN_CATEGORY;

    return a->kind == b->kind && a->offset == b->offset &&
           (!has_features || a->first_feature == b->first_feature) &&
           strcmp(a->name, b->name) == 0 && drove_names_equal(&a->categories, &b->categories);
}

bool drove_schema_equal(const struct schema *a, const struct schema *b)
{
    if (a->source != b->source || a->features != b->features || a->task != b->task ||
        a->column_count != b->column_count || a->has_header != b->has_header ||
        a->is_pixels != b->is_pixels || a->target_offset != b->target_offset) {
        return false;
    }
    if (a->source == SOURCE_IDS && a->features > 0 &&
        memcmp(a->ids, b->ids, a->features * sizeof *a->ids) != 0) {
        return false;
    }
    for (size_t i = 0; i < a->column_count; i++) {
        if (!columns_equal(&a->columns[i], &b->columns[i])) {
            return false;
        }
    }
    return drove_derived_equal(&a->derived, &b->derived) &&
           drove_names_equal(&a->entities, &b->entities) &&
           drove_names_equal(&a->classes, &b->classes);
}

void drove_schema_free(struct schema *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        free(schema->columns[i].name);
        drove_names_free(&schema->columns[i].categories);
    }
    free(schema->columns);
    drove_derived_free(&schema->derived);
    free(schema->ids);
    drove_names_free(&schema->entities);
    drove_names_free(&schema->classes);
    *schema = (struct schema){0};
}

bool drove_schema_has_offsets(const struct schema *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].offset != 0) {
            return true;
        }
    }
    return false;
}

const char *drove_source_name(enum source source)
{
    static const char *const names[] = {
        [SOURCE_IDS] = "sparse rows (LIBSVM)",
        [SOURCE_GRID] = "an array (NPY or IDX)",
        [SOURCE_TABLE] = "a table",
        [SOURCE_RATINGS] = "ratings",
    };

    return names[source];
}

static void name_table_feature(const struct schema *schema, size_t feature, size_t *cursor,
                               char *name, size_t size)
{
    for (; *cursor < schema->column_count; ++*cursor) {
        const struct column *column = &schema->columns[*cursor];
        const size_t offset = feature - column->first_feature; /* huge for a later column */

        if (column->kind == COLUMN_NUMBER && offset == 0) {
            snprintf(name, size, "%s", column->name);
            return;
        }
        if (column->kind == COLUMN_CATEGORY && offset < column->categories.count) {
            snprintf(name, size, "%s=%s", column->name, name_at(&column->categories, offset));
            return;
        }
    }
    snprintf(name, size, "%zu", feature);
}

static void name_crossed(const struct schema *schema, struct pair features, char *name, size_t size)
{
    size_t cursor = 0;

    name_table_feature(schema, features.first, &cursor, name, size);

    size_t used = strlen(name);

    snprintf(name + used, size - used, " & ");
    used = strlen(name);
    name_table_feature(schema, features.second, &cursor, name + used, size - used);
}

static void name_derived_feature(const struct schema *schema, size_t number, char *name,
                                 size_t size)
{
    const struct derived *derived = &schema->derived;
    const struct vocabulary *vocabulary = derived->vocabularies;
    char term[MAX_NGRAM * WORD_BYTES];

    if (number < derived->crossed.count) {
        name_crossed(schema, derived->crossed.items[number], name, size);
        return;
    }
    number -= derived->crossed.count;
    while (number >= term_count(vocabulary)) {
        number -= term_count(vocabulary++);
    }
    drove_term_name(vocabulary, number, term);
    snprintf(name, size, "%s=%s", schema->columns[vocabulary->column].name, term);
}

void drove_schema_next_feature_name(const struct schema *schema, size_t feature, size_t *cursor,
                                    char *name, size_t size)
{
    if (schema->source == SOURCE_IDS) {
        snprintf(name, size, "%" PRIu32, schema->ids[feature]);
    } else if (feature >= plain_features(schema)) {
        name_derived_feature(schema, feature - plain_features(schema), name, size);
    } else if (schema->source == SOURCE_TABLE) {
        name_table_feature(schema, feature, cursor, name, size);
    } else if (schema->source == SOURCE_RATINGS) {
        const char *entity = name_at(&schema->entities, feature);

        snprintf(name, size, "%s %s", entity[0] == USER_PREFIX ? "user" : "item", entity + 1);
    } else {
        snprintf(name, size, "%zu", feature);
    }
}

void drove_schema_feature_name(const struct schema *schema, size_t feature, char *name, size_t size)
{
    size_t cursor = 0;

    drove_schema_next_feature_name(schema, feature, &cursor, name, size);
}
