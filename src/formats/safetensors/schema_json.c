#include "formats/safetensors/schema_json.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "data/id_map.h"
#include "formats/safetensors/derived_json.h"

#include <string.h>

#define IDS_TENSOR "schema.ids"
#define ENTITIES_TENSOR "schema.entities"

static const char *const sources[] = {
    [SOURCE_IDS] = "ids",
    [SOURCE_GRID] = "grid",
    [SOURCE_TABLE] = "table",
    [SOURCE_RATINGS] = "ratings",
};

static const char *const tasks[] = {
    [TASK_AUTO] = "auto",
    [TASK_CLASSIFY] = "classify",
    [TASK_REGRESS] = "regress",
    [TASK_NONE] = "none",
};

static const char *const column_kinds[] = {
    [COLUMN_NUMBER] = "number", [COLUMN_CATEGORY] = "category", [COLUMN_LABEL] = "label",
    [COLUMN_WEIGHT] = "weight", [COLUMN_IGNORED] = "ignored",   [COLUMN_TEXT] = "text",
};

static const char *const case_rules[] = {
    [CASE_ANY] = "any",
    [CASE_REGULAR] = "regular",
    [CASE_EXACT] = "exact",
};

size_t drove_word_number(const char *word, const char *const words[], size_t count)
{
    size_t number = 0;

    while (number < count && strcmp(words[number], word) != 0) {
        number++;
    }
    return number;
}

/* Takes over both. NULL if either is, or if memory runs out. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *names_as_json(const struct names *names)
{
    json_t *array = json_array();

    for (size_t i = 0; i < names->count; i++) {
        array = append(array, json_string(name_at(names, i)));
    }
    return array;
}

static json_t *columns_as_json(const struct schema *schema)
{
    json_t *array = json_array();

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        array = append(array, json_pack("{sssssIso}", "name", column->name, "kind",
                                        column_kinds[column->kind], "first_feature",
                                        (json_int_t)column->first_feature, "categories",
                                        names_as_json(&column->categories)));
    }
    return array;
}

static json_t *offsets_as_json(const struct schema *schema)
{
    json_t *array = json_array();

    for (size_t i = 0; i < schema->column_count; i++) {
        array = append(array, json_real(schema->columns[i].offset));
    }
    return array;
}

/* A reader of version 1 passes over this key. That is harmless for the encoding alone, which it
 * then asks the user for. */
static void draft_reading(struct draft *draft, const struct schema *schema)
{
    const bool changes_values = schema->case_rule != CASE_ANY || schema->target_offset != 0 ||
                                drove_schema_has_offsets(schema);

    if (changes_values) {
        drove_draft_needs_version(draft, 2);
    }
    if (changes_values || schema->encoding[0] != '\0') {
        drove_draft_json(draft, "reading",
                         json_pack("{sssssfso}", "encoding", schema->encoding, "case",
                                   case_rules[schema->case_rule], "target_offset",
                                   schema->target_offset, "offsets", offsets_as_json(schema)));
    }
}

void drove_draft_schema(struct draft *draft, const struct schema *schema)
{
    drove_draft_json(draft, "schema",
                     json_pack("{sssIsssosbsoso*}", "source", sources[schema->source], "features",
                               (json_int_t)schema->features, "task", tasks[schema->task], "classes",
                               names_as_json(&schema->classes), "header", schema->has_header,
                               "columns", columns_as_json(schema), "pixels",
                               schema->is_pixels ? json_true() : NULL));

    draft_reading(draft, schema);
    drove_draft_derived(draft, &schema->derived);
    if (is_implicit_feedback(schema)) {
        drove_draft_needs_version(draft, 2);
    }
    if (schema->source == SOURCE_IDS) {
        const struct tensor_form form = {IDS_TENSOR, ELEMENT_U32, schema->features, 0};

        drove_draft_tensor(draft, form, schema->ids);
    }
    if (schema->source == SOURCE_RATINGS) {
        const struct tensor_form form = {ENTITIES_TENSOR, ELEMENT_U8, schema->entities.text_size,
                                         0};

        drove_draft_tensor(draft, form, schema->entities.text);
    }
}

static bool add_new_name(const struct safetensors *file, struct names *names, const char *name)
{
    const size_t count = names->count;

    if (name == NULL) {
        return DAMAGED(file, "its schema has a name that is not text");
    }
    return drove_names_add(names, name, strlen(name), file->error) != NO_NAME &&
           (names->count > count || DAMAGED(file, "its schema has a name twice"));
}

static bool read_names(const struct safetensors *file, const json_t *array, struct names *names)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!add_new_name(file, names, json_string_value(json_array_get(array, i)))) {
            return false;
        }
    }
    return json_is_array(array) || DAMAGED(file, "its schema lacks a list of names");
}

static bool read_column(const struct safetensors *file, json_t *object, struct column *column)
{
    const char *name = NULL;
    const char *kind = NULL;
    json_int_t first_feature = 0;
    json_t *categories = NULL;

    if (json_unpack(object, "{sssssIso!}", "name", &name, "kind", &kind, "first_feature",
                    &first_feature, "categories", &categories) != 0) {
        return DAMAGED(file, "its schema has a malformed column");
    }
    column->kind = drove_word_number(kind, column_kinds, COUNT_OF(column_kinds));
    column->first_feature = (size_t)first_feature;
    column->name = drove_copy_text(name, strlen(name), file->error);
    return column->name != NULL && read_names(file, categories, &column->categories);
}

/* The columns must account for every feature that is not derived, in order. */
static bool columns_are_sound(const struct schema *schema)
{
    size_t of_kind[COUNT_OF(column_kinds)] = {0};
    size_t features = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        const size_t width = column->kind == COLUMN_NUMBER ? 1 : column->categories.count;

        if (column->kind >= COUNT_OF(column_kinds) ||
            (column->kind != COLUMN_CATEGORY && column->categories.count > 0) ||
            (width > 0 && column->first_feature != features)) {
            return false;
        }
        of_kind[column->kind]++;
        features += width;
    }
    return features == plain_features(schema) && of_kind[COLUMN_LABEL] <= 1 &&
           of_kind[COLUMN_WEIGHT] <= 1;
}

static bool read_columns(struct safetensors *file, const json_t *array, struct schema *schema)
{
    schema->columns = drove_allocate(json_array_size(array), sizeof *schema->columns, file->error);
    if (schema->columns == NULL) {
        return false;
    }
    schema->column_count = json_array_size(array);
    for (size_t i = 0; i < schema->column_count; i++) {
        if (!read_column(file, json_array_get(array, i), &schema->columns[i])) {
            return false;
        }
    }
    return drove_safetensors_derived(file, schema) &&
           (columns_are_sound(schema) || DAMAGED(file, "its columns do not match its features"));
}

static bool check_ids_differ(const struct safetensors *file, const uint32_t *ids, size_t count)
{
    struct id_map tally = {0};
    bool differ = drove_id_map_count(&tally, ids, count, file->error);

    for (size_t i = 0; i < count && differ; i++) {
        differ = id_map_get(&tally, ids[i]) == 1 || DAMAGED(file, "its schema has an id twice");
    }
    drove_id_map_free(&tally);
    return differ;
}

static bool read_ids(struct safetensors *file, struct schema *schema)
{
    const struct tensor_form form = {IDS_TENSOR, ELEMENT_U32, schema->features, 0};
    const void *ids = drove_safetensors_take(file, form);

    if (ids == NULL) {
        return false;
    }
    schema->ids = drove_duplicate(ids, schema->features, sizeof *schema->ids, file->error);
    return schema->ids != NULL && check_ids_differ(file, schema->ids, schema->features);
}

static bool read_entities(struct safetensors *file, struct schema *schema)
{
    const size_t size = drove_safetensors_rows(file, ENTITIES_TENSOR);
    const struct tensor_form form = {ENTITIES_TENSOR, ELEMENT_U8, size, 0};
    const char *text = drove_safetensors_take(file, form);

    if (text == NULL) {
        return false;
    }
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
        if (text[size - 1] != '\0' || (text[at] != USER_PREFIX && text[at] != ITEM_PREFIX)) {
            return DAMAGED(file, "its schema has a name that is neither a user's nor an item's");
        }
        if (!add_new_name(file, &schema->entities, text + at)) {
            return false;
        }
    }
    return schema->entities.count == schema->features ||
           DAMAGED(file, "its users and items do not match its features");
}

static bool read_schema(struct safetensors *file, json_t *object, struct schema *schema)
{
    const char *source = NULL;
    const char *task = NULL;
    json_int_t features = 0;
    json_t *classes = NULL;
    json_t *columns = NULL;
    int has_header = 0;
    int is_pixels = 0;

    if (json_unpack(object, "{sssIsssosbsos?b!}", "source", &source, "features", &features, "task",
                    &task, "classes", &classes, "header", &has_header, "columns", &columns,
                    "pixels", &is_pixels) != 0 ||
        features < 0 || features >= UINT32_MAX) {
        return DAMAGED(file, "its schema is malformed");
    }
    schema->source = drove_word_number(source, sources, COUNT_OF(sources));
    schema->task = drove_word_number(task, tasks, COUNT_OF(tasks));
    schema->features = (size_t)features;
    schema->has_header = has_header;
    schema->is_pixels = is_pixels && schema->source == SOURCE_GRID;

    if (!read_names(file, classes, &schema->classes)) {
        return false;
    }
    if (schema->task == TASK_AUTO || schema->task >= COUNT_OF(tasks) ||
        (schema->task == TASK_CLASSIFY) != (schema->classes.count > 0)) {
        return DAMAGED(file, "its task does not match its classes");
    }

    switch (schema->source) {
    case SOURCE_IDS:
        return read_ids(file, schema);
    case SOURCE_GRID:
        return features > 0 || DAMAGED(file, "its schema has no features");
    case SOURCE_TABLE:
        return read_columns(file, columns, schema);
    case SOURCE_RATINGS:
        return read_entities(file, schema);
    }
    return DAMAGED(file, "its features are of an unknown kind");
}

static bool unpack_reading(json_t *object, struct schema *schema)
{
    const char *encoding = NULL;
    const char *rule = NULL;
    json_t *offsets = NULL;

    if (json_unpack(object, "{sssssfso!}", "encoding", &encoding, "case", &rule, "target_offset",
                    &schema->target_offset, "offsets", &offsets) != 0 ||
        strlen(encoding) >= sizeof schema->encoding ||
        json_array_size(offsets) != schema->column_count) {
        return false;
    }
    memcpy(schema->encoding, encoding, strlen(encoding) + 1);
    schema->case_rule = drove_word_number(rule, case_rules, COUNT_OF(case_rules));
    for (size_t i = 0; i < schema->column_count; i++) {
        struct column *column = &schema->columns[i];

        column->offset = json_real_value(json_array_get(offsets, i));
        if (column->offset != 0 && column->kind != COLUMN_NUMBER) {
            return false;
        }
    }
    return schema->case_rule < COUNT_OF(case_rules) &&
           (schema->target_offset == 0 || schema->task == TASK_REGRESS);
}

static bool read_reading(const struct safetensors *file, struct schema *schema)
{
    if (json_object_get(file->metadata, "reading") == NULL) {
        return true;
    }

    json_t *object = drove_safetensors_json(file, "reading");
    const bool read = object != NULL && (unpack_reading(object, schema) ||
                                         DAMAGED(file, "its rules for reading are malformed"));

    json_decref(object);
    return read;
}

bool drove_safetensors_schema(struct safetensors *file, struct schema *schema)
{
    json_t *object = drove_safetensors_json(file, "schema");

    *schema = (struct schema){0};

    const bool read =
        object != NULL && read_schema(file, object, schema) && read_reading(file, schema);

    json_decref(object);
    return read;
}
