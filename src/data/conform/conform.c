#include "data/conform/conform.h"

#include "base/memory.h"
#include "data/builder.h"
#include "data/conform/match.h"
#include "data/entries.h"

#include <string.h>

struct copier {
    const struct dataset *source;
    const struct schema *schema;
    const struct id_map *index;
    uint32_t *columns; /* for each of the source's features */
    bool *is_number;   /* for each of a table's features in `schema` */
    double *shifts;    /* NULL, or likewise: the source's offset less its own */
    struct row_builder builder;
    struct sorting_room room;
    size_t unseen_values;
};

static enum layout layout_for(const struct dataset *source, const struct schema *schema)
{
    if (schema->source == SOURCE_IDS) {
        return LAYOUT_SPARSE;
    }
    if (schema->source == SOURCE_GRID && source->rows.layout == LAYOUT_SPARSE) {
        return LAYOUT_DENSE;
    }
    if (schema->source == SOURCE_TABLE && schema->features > 4 * source->schema.features) {
        return LAYOUT_SPARSE;
    }
    return source->rows.layout;
}

/* The source's values for one row, which are all of its features unless it is sparse. */
static struct range values_of(const struct dataset *source, size_t row)
{
    const struct rows *rows = &source->rows;

    if (rows->layout == LAYOUT_SPARSE) {
        return (struct range){rows->starts[row], rows->starts[row + 1] - rows->starts[row]};
    }
    return (struct range){row * source->schema.features, source->schema.features};
}

/* The column for value number `i` of a row, which is put in `*value`; NO_COLUMN to leave it out. */
static uint32_t fetch(struct copier *copier, struct range values, size_t i, float *value)
{
    const struct rows *rows = &copier->source->rows;
    const size_t at = values.first + i;
    const uint32_t column = copier->columns[rows->layout == LAYOUT_SPARSE ? rows->columns[at] : i];

    *value = rows->layout == LAYOUT_BYTES ? (float)rows->bytes[at] / 255 : rows->values[at];
    copier->unseen_values += column == NO_COLUMN && *value != 0;
    if (copier->shifts != NULL && column < UNUSED_COLUMN && copier->shifts[column] != 0) {
        *value = (float)(*value + copier->shifts[column]);
    }
    return column == UNUSED_COLUMN ? NO_COLUMN : column;
}

static void copy_to_dense(struct copier *copier, struct range values)
{
    const struct rows *rows = &copier->builder.rows;
    float *row = rows->values + rows->count * copier->schema->features;

    memset(row, 0, copier->schema->features * sizeof *row);
    for (size_t i = 0; i < values.count; i++) {
        float value = 0;
        const uint32_t column = fetch(copier, values, i, &value);

        if (column != NO_COLUMN) {
            row[column] = value;
        }
    }
}

static bool copy_to_sparse(struct copier *copier, struct range values, drove_error *error)
{
    const struct rows *rows = &copier->builder.rows;
    const bool is_table = copier->schema->source == SOURCE_TABLE;
    const size_t first = rows->starts[rows->count];
    size_t next = first;

    if (!drove_builder_reserve(&copier->builder, rows->count + 1, first + values.count, error)) {
        return false;
    }
    for (size_t i = 0; i < values.count; i++) {
        const uint32_t column = fetch(copier, values, i, &rows->values[next]);

        rows->columns[next] = column;
        next += column != NO_COLUMN &&
                (rows->values[next] != 0 || (is_table && copier->is_number[column]));
    }
    rows->starts[rows->count + 1] = next;

    /* Ids are still in their order, but a table's columns may have come in another. */
    return !is_table || drove_entries_sort(rows->columns + first, rows->values + first,
                                           next - first, &copier->room, error);
}

static void copy_pair(struct copier *copier, size_t row)
{
    const struct rows *rows = &copier->builder.rows;

    for (size_t i = 0; i < 2; i++) {
        const uint32_t entity = copier->source->rows.columns[2 * row + i];
        const uint32_t column = entity != UNSEEN_ENTITY ? copier->columns[entity] : NO_COLUMN;

        rows->columns[2 * rows->count + i] = column != NO_COLUMN ? column : UNSEEN_ENTITY;
        copier->unseen_values += column == NO_COLUMN;
    }
}

static bool copy_row(struct copier *copier, size_t row, drove_error *error)
{
    const struct rows *rows = &copier->builder.rows;
    const struct range values = values_of(copier->source, row);

    switch (rows->layout) {
    case LAYOUT_SPARSE:
        return copy_to_sparse(copier, values, error);
    case LAYOUT_DENSE:
        copy_to_dense(copier, values);
        break;
    case LAYOUT_BYTES:
        memcpy(rows->bytes + rows->count * values.count, copier->source->rows.bytes + values.first,
               values.count);
        break;
    case LAYOUT_PAIRS:
        copy_pair(copier, row);
        break;
    }
    return true;
}

static bool admit(struct mapping *mapping, struct range range, drove_error *error)
{
    if (mapping == NULL || range.count == 0) {
        return true;
    }

    const size_t last = (range.first + range.count - 1) / mapping->block_rows;

    for (size_t block = range.first / mapping->block_rows; block <= last; block++) {
        if (!mapping->admit(mapping, block)) {
            mapping->intact(mapping, error);
            return false;
        }
    }
    return true;
}

/* A sparse table stores its numbers even where they are 0. */
static bool mark_numbers(struct copier *copier, drove_error *error)
{
    const struct schema *schema = copier->schema;

    if (schema->source != SOURCE_TABLE) {
        return true;
    }
    copier->is_number = drove_allocate(schema->features, sizeof *copier->is_number, error);
    for (size_t i = 0; copier->is_number != NULL && i < schema->column_count; i++) {
        if (schema->columns[i].kind == COLUMN_NUMBER) {
            copier->is_number[schema->columns[i].first_feature] = true;
        }
    }
    return copier->is_number != NULL;
}

static bool find_shifts(struct copier *copier, drove_error *error)
{
    const struct schema *from = &copier->source->schema;
    const struct schema *to = copier->schema;

    if (!drove_schema_has_offsets(from) && !drove_schema_has_offsets(to)) {
        return true;
    }
    copier->shifts = drove_allocate(to->features, sizeof *copier->shifts, error);
    for (size_t i = 0; copier->shifts != NULL && i < to->column_count; i++) {
        if (to->columns[i].kind == COLUMN_NUMBER) {
            copier->shifts[to->columns[i].first_feature] -= to->columns[i].offset;
        }
    }
    for (size_t i = 0; copier->shifts != NULL && i < from->column_count; i++) {
        const struct column *column = &from->columns[i];

        if (column->kind == COLUMN_NUMBER &&
            copier->columns[column->first_feature] < UNUSED_COLUMN) {
            copier->shifts[copier->columns[column->first_feature]] += column->offset;
        }
    }
    return copier->shifts != NULL;
}

static bool check_pixels(const struct copier *copier, size_t row, drove_error *error)
{
    const struct rows *rows = &copier->source->rows;
    const struct range values = values_of(copier->source, row);

    if (!copier->schema->is_pixels || rows->layout == LAYOUT_BYTES) {
        return true;
    }
    for (size_t at = values.first; at < values.first + values.count; at++) {
        if (rows->values[at] >= UNDIVIDED_PIXEL) {
            return FAIL(error, DROVE_BAD_INPUT, UNDIVIDED_PIXEL_MESSAGE, (double)rows->values[at]);
        }
    }
    return true;
}

static bool copy_features(struct copier *copier, struct range range, drove_error *error)
{
    copier->columns =
        drove_match_features(&copier->source->schema, copier->schema, copier->index, error);
    if (copier->columns == NULL || !mark_numbers(copier, error) || !find_shifts(copier, error) ||
        !admit(copier->source->rows.mapping, range, error) ||
        !drove_builder_reserve(&copier->builder, range.count, 0, error)) {
        return false;
    }

    for (size_t i = 0; i < range.count; i++) {
        if (!check_pixels(copier, range.first + i, error) ||
            !copy_row(copier, range.first + i, error)) {
            return false;
        }
        copier->builder.rows.count++;
    }
    return true;
}

bool drove_conform(struct rows *rows, const struct dataset *source, struct range range,
                   const struct schema *schema, const struct id_map *index, struct unseen *unseen,
                   drove_error *error)
{
    struct copier copier = {.source = source, .schema = schema, .index = index};

    copier.builder = (struct row_builder){
        .rows = {.layout = layout_for(source, schema)},
        .width = schema->features,
        .has_targets = source->rows.targets != NULL && schema->task != TASK_NONE,
        .has_weights = source->rows.weights != NULL,
    };

    const bool copied = copy_features(&copier, range, error);

    free(copier.columns);
    free(copier.is_number);
    free(copier.shifts);
    free(copier.room.items);
    drove_builder_finish(&copier.builder, rows);
    if (!copied || (rows->targets != NULL &&
                    !drove_conform_targets(rows->targets, source, range, schema, error))) {
        drove_rows_free(rows);
        return false;
    }

    if (rows->weights != NULL) {
        memcpy(rows->weights, source->rows.weights + range.first, range.count * sizeof(float));
    }
    for (size_t i = 0; rows->targets != NULL && i < range.count; i++) {
        unseen->labels += schema->task == TASK_CLASSIFY && rows->targets[i] == UNSEEN_CLASS;
    }
    unseen->values += copier.unseen_values;
    return true;
}

void drove_warn_unseen(const struct unseen *unseen, const char *path,
                       const struct warnings *warnings)
{
    if (unseen->values > 0) {
        drove_warn(warnings, "%s: ignored %zu value%s of features that the model never saw", path,
                   unseen->values, unseen->values == 1 ? "" : "s");
    }
    if (unseen->labels > 0) {
        drove_warn(warnings,
                   "%s: %zu row%s a class that the model never saw; such rows count as wrong and "
                   "are left out of the loss",
                   path, unseen->labels, unseen->labels == 1 ? " has" : "s have");
    }
}
