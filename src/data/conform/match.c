#include "data/conform/match.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

static bool match_ids(const struct schema *data, const struct schema *model,
                      const struct id_map *index, uint32_t *columns, drove_error *error)
{
    struct id_map map = {0};

    if (index == NULL && !drove_id_map_of_schema(&map, model, error)) {
        return false;
    }
    for (size_t i = 0; i < data->features; i++) {
        columns[i] = id_map_column(index != NULL ? index : &map, data->ids[i]);
    }
    drove_id_map_free(&map);
    return true;
}

static bool match_positions(const struct schema *data, const struct schema *model,
                            uint32_t *columns, drove_error *error)
{
    if (data->features != model->features) {
        return FAIL(error, DROVE_BAD_INPUT, "the rows have %zu values, but the model takes %zu",
                    data->features, model->features);
    }
    for (size_t i = 0; i < data->features; i++) {
        columns[i] = (uint32_t)i;
    }
    return true;
}

/* The id of a dense row's first value: 0 if the id 0 occurs, 1 if the id `width` does. */
static bool find_first_id(const struct schema *sparse, size_t width, uint32_t *first_id,
                          drove_error *error)
{
    bool has_zero = false;
    size_t highest = 0;

    for (size_t i = 0; i < sparse->features; i++) {
        has_zero |= sparse->ids[i] == 0;
        highest = sparse->ids[i] > highest ? sparse->ids[i] : highest;
    }

    *first_id = has_zero ? 0 : 1;
    if (highest >= width + *first_id) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "sparse rows with the id %zu do not match dense rows of %zu values", highest,
                    width);
    }
    if (!has_zero && highest != width && sparse->features > 0) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "cannot tell whether the ids of the sparse rows count from 0 or 1: give the "
                    "model rows of the kind that it was trained on");
    }
    return true;
}

static bool match_ids_to_positions(const struct schema *data, const struct schema *model,
                                   uint32_t *columns, drove_error *error)
{
    uint32_t first_id = 0;

    if (!find_first_id(data, model->features, &first_id, error)) {
        return false;
    }
    for (size_t i = 0; i < data->features; i++) {
        columns[i] = data->ids[i] - first_id;
    }
    return true;
}

static bool match_positions_to_ids(const struct schema *data, const struct schema *model,
                                   uint32_t *columns, drove_error *error)
{
    uint32_t first_id = 0;

    if (!find_first_id(model, data->features, &first_id, error)) {
        return false;
    }
    for (size_t i = 0; i < data->features; i++) {
        columns[i] = NO_COLUMN;
    }
    for (size_t column = 0; column < model->features; column++) {
        columns[model->ids[column] - first_id] = (uint32_t)column;
    }
    return true;
}

static void match_names(const struct names *data, const struct names *model, size_t first_column,
                        uint32_t *columns)
{
    for (size_t i = 0; i < data->count; i++) {
        const char *name = name_at(data, i);
        const uint32_t number = drove_names_find(model, name, strlen(name));

        columns[i] = number != NO_NAME ? (uint32_t)first_column + number : NO_COLUMN;
    }
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool equal_but_for_case(const char *a, const char *b)
{
    for (; *a != '\0' && lower_case(*a) == lower_case(*b); a++) {
        b++;
    }
    return *a == *b;
}

/* The column of that name, or else one of that name in other letter case. The search begins at
 * `likely`, so that tables in the same order are matched in linear time. */
static const struct column *find_column(const struct schema *table, const char *name, size_t likely)
{
    const struct column *similar = NULL;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[(likely + i) % table->column_count];

        if (strcmp(column->name, name) == 0) {
            return column;
        }
        if (similar == NULL && equal_but_for_case(column->name, name)) {
            similar = column;
        }
    }
    return similar;
}

/* A term's value depends on the whole vocabulary, so derived features match all or not at all. */
static bool match_derived(const struct schema *data, const struct schema *model, uint32_t *columns,
                          drove_error *error)
{
    const size_t plain = plain_features(model);
    bool is_same = data->column_count == model->column_count && plain_features(data) == plain &&
                   drove_derived_equal(&data->derived, &model->derived);

    for (size_t i = 0; is_same && i < model->column_count; i++) {
        is_same = strcasecmp(data->columns[i].name, model->columns[i].name) == 0;
    }
    for (size_t i = 0; is_same && i < data->features; i++) {
        is_same = i >= plain || columns[i] == i;
        columns[i] = (uint32_t)i;
    }
    return is_same || FAIL(error, DROVE_BAD_INPUT,
                           "the model has words or crosses of its own, which the data lacks: read "
                           "the table itself for this model");
}

static bool match_tables(const struct schema *data, const struct schema *model, uint32_t *columns,
                         drove_error *error)
{
    for (size_t i = 0; i < data->features; i++) {
        columns[i] = UNUSED_COLUMN;
    }

    for (size_t i = 0; i < model->column_count; i++) {
        const struct column *wanted = &model->columns[i];

        if (wanted->kind != COLUMN_NUMBER && wanted->kind != COLUMN_CATEGORY) {
            continue;
        }

        const struct column *found = find_column(data, wanted->name, i);

        if (found == NULL) {
            return FAIL(error, DROVE_BAD_INPUT,
                        "the data has no column \"%s\", which the model needs", wanted->name);
        }
        if (found->kind != wanted->kind) {
            return FAIL(error, DROVE_BAD_INPUT,
                        "the model needs %s in the column \"%s\", and the data was read without",
                        wanted->kind == COLUMN_NUMBER ? "numbers" : "categories", wanted->name);
        }
        if (wanted->kind == COLUMN_NUMBER) {
            columns[found->first_feature] = (uint32_t)wanted->first_feature;
        } else {
            match_names(&found->categories, &wanted->categories, wanted->first_feature,
                        columns + found->first_feature);
        }
    }
    return !derives_features(&model->derived) || match_derived(data, model, columns, error);
}

static bool match(const struct schema *data, const struct schema *model, const struct id_map *index,
                  uint32_t *columns, drove_error *error)
{
    if (data->is_pixels && !model->is_pixels) {
        return FAIL(error, DROVE_BAD_INPUT, UNEXPECTED_PIXELS_MESSAGE);
    }
    if (data->source == SOURCE_IDS && model->source == SOURCE_GRID) {
        return match_ids_to_positions(data, model, columns, error);
    }
    if (data->source == SOURCE_GRID && model->source == SOURCE_IDS) {
        return match_positions_to_ids(data, model, columns, error);
    }
    if (data->source != model->source) {
        return FAIL(error, DROVE_BAD_INPUT, "the model was trained on %s, but the data is %s",
                    drove_source_name(model->source), drove_source_name(data->source));
    }

    switch (data->source) {
    case SOURCE_IDS:
        return match_ids(data, model, index, columns, error);
    case SOURCE_GRID:
        return match_positions(data, model, columns, error);
    case SOURCE_TABLE:
        return match_tables(data, model, columns, error);
    default:
        match_names(&data->entities, &model->entities, 0, columns);
        return true;
    }
}

uint32_t *drove_match_features(const struct schema *data, const struct schema *model,
                               const struct id_map *index, drove_error *error)
{
    uint32_t *columns = drove_allocate(data->features, sizeof *columns, error);

    if (columns != NULL && !match(data, model, index, columns, error)) {
        free(columns);
        return NULL;
    }
    return columns;
}

bool drove_match_label(const struct schema *data, const struct schema *model, const char *path,
                       drove_error *error)
{
    for (size_t i = 0; i < model->column_count; i++) {
        const struct column *wanted = &model->columns[i];
        const struct column *found =
            wanted->kind == COLUMN_LABEL ? find_column(data, wanted->name, i) : NULL;

        if (found != NULL && found->kind != COLUMN_LABEL) {
            return FAIL_AT(error, path, 0,
                           "the model predicts the column \"%s\", but the data has another label: "
                           "read or pack it with that --label",
                           wanted->name);
        }
    }
    return true;
}

void drove_warn_of_new_columns(const struct schema *data, const struct schema *model,
                               const char *path, const struct warnings *warnings)
{
    for (size_t i = 0; i < data->column_count; i++) {
        const struct column *column = &data->columns[i];

        if (column->kind == COLUMN_IGNORED || column->kind == COLUMN_LABEL ||
            column->kind == COLUMN_WEIGHT) {
            continue;
        }

        const struct column *known = find_column(model, column->name, i);

        if (known == NULL || known->kind == COLUMN_IGNORED) {
            drove_warn(warnings,
                       "%s: the column \"%s\" is ignored, since the model was trained without it; "
                       "train afresh to use it",
                       path, column->name);
        }
    }
}
