/* Turning a table's rows into numbers. Every row is converted, kept or not, so that all ranks
 * meet the same errors and give the same warnings. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "data/builder.h"
#include "formats/io/collector.h"
#include "formats/labels/labels.h"
#include "formats/table/parse/content.h"
#include "formats/table/parse/cursor.h"
#include "formats/table/parse/label_cell.h"

#include <math.h>
#include <stdio.h>

/* Rows are dense while that takes at most this many values for each cell, or this many in all. */
#define DENSE_VALUES_PER_CELL 4
#define ALWAYS_DENSE_FEATURES 64

/* A sink gets about so many values at a time. */
#define BATCH_VALUES ((size_t)1 << 20)

/* A column that gives features. */
struct input {
    const struct column *column;
    size_t place;
    struct folded_index categories;
    size_t gaps; /* missing numbers, or unseen categories */
};

struct encoder {
    struct table *table;
    struct input *inputs;
    size_t input_count;
    size_t label_place;
    size_t weight_place;
    struct labels *labels;
    struct label_speller speller;

    struct row_builder builder;
    size_t entries;   /* of the sparse rows in the builder, and of the row in hand */
    size_t positions; /* rows of the file so far */
    drove_error *error;
};

static size_t count_inputs(const struct schema *schema)
{
    size_t count = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        count +=
            schema->columns[i].kind == COLUMN_NUMBER || schema->columns[i].kind == COLUMN_CATEGORY;
    }
    return count;
}

bool drove_table_is_sparse(const struct schema *schema)
{
    return schema->features >
           larger(DENSE_VALUES_PER_CELL * count_inputs(schema), ALWAYS_DENSE_FEATURES);
}

/* ---- One row ---- */

static bool refuse_cell(const struct encoder *encoder, const struct record *row, size_t place,
                        const char *fault)
{
    return FAIL_AT(encoder->error, encoder->table->path, row->line,
                   "\"%.*s\" in the column \"%s\" %s", SHOW(row->cells[place]),
                   name_at(&encoder->table->names, place), fault);
}

/* NaN if it is missing. */
static bool read_number(struct encoder *encoder, const struct record *row, size_t place,
                        float *value)
{
    const struct cell cell = cell_at(row, place);
    struct number number;
    const enum content content = drove_content_of(cell, &number);
    unsigned mark = 0;

    if (content == CONTENT_MISSING || content == CONTENT_PLACEHOLDER) {
        *value = NAN;
        return true;
    }
    if (content != CONTENT_NUMBER && content != CONTENT_BOOLEAN) {
        return refuse_cell(encoder, row, place, "is not a number");
    }
    if (!drove_table_settle_mark(encoder->table, row, place, &number, &mark, encoder->error)) {
        return false;
    }
    *value = number.doubtful == 0 || number.doubtful == mark ? number.value
                                                             : drove_number_value(cell, mark);
    return isfinite(*value) ||
           refuse_cell(encoder, row, place, "is not a finite number that a float can hold");
}

static void put(struct encoder *encoder, size_t feature, float value)
{
    struct rows *rows = &encoder->builder.rows;

    if (rows->layout == LAYOUT_DENSE) {
        rows->values[rows->count * encoder->builder.width + feature] = value;
    } else {
        rows->columns[encoder->entries] = (uint32_t)feature;
        rows->values[encoder->entries++] = value;
    }
}

static bool put_cell(struct encoder *encoder, struct input *input, const struct record *row)
{
    const struct cell cell = cell_at(row, input->place);
    uint32_t category = NO_NAME;
    float value = 0;

    if (input->column->kind == COLUMN_NUMBER) {
        if (!read_number(encoder, row, input->place, &value)) {
            return false;
        }
        input->gaps += isnan(value) != 0;
        put(encoder, input->column->first_feature, value);
        return true;
    }

    if (!drove_folded_find(&input->categories, cell, &category, encoder->error)) {
        return false;
    }
    if (category != NO_NAME) {
        put(encoder, input->column->first_feature + category, 1);
    } else {
        input->gaps += !drove_is_missing(cell);
    }
    return true;
}

static bool put_label_and_weight(struct encoder *encoder, const struct record *row)
{
    struct rows *rows = &encoder->builder.rows;
    struct cell label;

    if (encoder->builder.has_targets &&
        (!drove_speller_spell(&encoder->speller, encoder->table, row, encoder->label_place, &label,
                              encoder->error) ||
         !drove_labels_add(encoder->labels, 0, label.text, label.length, row->line,
                           &rows->targets[rows->count], encoder->error))) {
        return false;
    }
    if (!encoder->builder.has_weights) {
        return true;
    }
    return read_number(encoder, row, encoder->weight_place, &rows->weights[rows->count]) &&
           (rows->weights[rows->count] >= 0 ||
            refuse_cell(encoder, row, encoder->weight_place, "is not a weight of 0 or more"));
}

/* Writes the row after the last one kept, and then keeps it or not. */
static bool put_row(struct encoder *encoder, const struct record *row)
{
    struct row_builder *builder = &encoder->builder;
    struct rows *rows = &builder->rows;
    const size_t first_entry = encoder->entries;

    if (!drove_builder_reserve(builder, rows->count + 1, first_entry + encoder->input_count,
                               encoder->error)) {
        return false;
    }
    if (rows->layout == LAYOUT_DENSE) {
        memset(rows->values + rows->count * builder->width, 0, builder->width * sizeof(float));
    }
    for (size_t i = 0; i < encoder->input_count; i++) {
        if (!put_cell(encoder, &encoder->inputs[i], row)) {
            return false;
        }
    }
    if (!put_label_and_weight(encoder, row)) {
        return false;
    }

    if (!deal_keeps(encoder->table->request->settings->deal, encoder->positions++)) {
        encoder->entries = first_entry;
        return true;
    }
    rows->count++;
    if (rows->layout == LAYOUT_SPARSE) {
        rows->starts[rows->count] = encoder->entries;
    }
    return true;
}

/* ---- All rows ---- */

static bool deliver(struct encoder *encoder, size_t least_values)
{
    const struct read_request *request = encoder->table->request;
    struct rows *rows = &encoder->builder.rows;
    const size_t width =
        rows->layout == LAYOUT_DENSE ? encoder->builder.width : encoder->input_count;

    if (request->sink == NULL || rows->count * width < least_values) {
        return true;
    }
    encoder->entries = 0;
    return drove_deliver(request, rows, encoder->error);
}

static bool put_rows(struct encoder *encoder)
{
    const struct table *table = encoder->table;
    const size_t block_bytes = table->request->settings->block_bytes;
    const size_t batch_values = block_bytes != 0 ? block_bytes / sizeof(float) : BATCH_VALUES;
    const struct record *row = NULL;
    struct cursor cursor;
    bool done = true;

    drove_cursor_open(&cursor, &table->frame, table->stream);
    do {
        done = drove_cursor_next(&cursor, &row, encoder->error) &&
               (row == NULL || put_row(encoder, row)) &&
               deliver(encoder, row != NULL ? batch_values : 0);
    } while (done && row != NULL);

    if (done && cursor.footer_line != 0) {
        drove_warn(warnings_of(table), "%s:%zu: the totals or notes from here on are left out",
                   table->path, cursor.footer_line);
    }
    if (done && cursor.gap_line != 0 && table->request->labels_optional) {
        drove_warn(warnings_of(table),
                   "%s:%zu: a row of empty cells is skipped, and gets no prediction; write NA in "
                   "it to get one",
                   table->path, cursor.gap_line);
    }
    drove_cursor_close(&cursor);
    if (done && table->rows != 0 && table->rows != encoder->positions) {
        return FAIL_AT(encoder->error, table->path, 0, "the file changed while it was being read");
    }
    return done && (encoder->positions > 0 ||
                    FAIL_AT(encoder->error, table->path, 0, "the file has no rows"));
}

static void warn_of_gaps(const struct encoder *encoder, enum column_kind kind, const char *one,
                         const char *several)
{
    char list[240] = "";
    size_t used = 0;
    size_t gaps = 0;

    for (size_t i = 0; i < encoder->input_count; i++) {
        const struct input *input = &encoder->inputs[i];

        if (input->column->kind != kind || input->gaps == 0) {
            continue;
        }
        if (used + 2 * (size_t)MAX_SHOWN < sizeof list) {
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%zu in \"%.*s\"",
                                     gaps > 0 ? ", " : "", input->gaps,
                                     SHOW(cell_of(input->column->name)));
        } else {
            snprintf(list + used, sizeof list - used, ", ...");
        }
        gaps += input->gaps;
    }
    if (gaps > 0) {
        drove_warn(warnings_of(encoder->table), "%s: %zu %s (%s)", encoder->table->path, gaps,
                   gaps == 1 ? one : several, list);
    }
}

static bool add_input(struct encoder *encoder, const struct column *column, size_t place)
{
    struct input *input = &encoder->inputs[encoder->input_count++];

    *input = (struct input){.column = column, .place = place};
    for (size_t i = 0; i < column->categories.count; i++) {
        uint32_t *slot = drove_folded_slot(
            &input->categories, cell_of(name_at(&column->categories, i)), encoder->error);

        if (slot == NULL) {
            return false;
        }
        *slot = (uint32_t)i;
    }
    return true;
}

static bool take_columns(struct encoder *encoder, const struct schema *schema, const size_t *places)
{
    const struct read_request *request = encoder->table->request;
    const bool only_predicts = request->labels_optional && request->sink != NULL;

    encoder->inputs = drove_allocate(count_inputs(schema), sizeof *encoder->inputs, encoder->error);
    for (size_t i = 0; encoder->inputs != NULL && i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        const bool is_there = places[i] < encoder->table->frame.width;

        if (column->kind == COLUMN_LABEL) {
            encoder->label_place = places[i];
            encoder->builder.has_targets = is_there && labels_are_wanted(request);
        } else if (column->kind == COLUMN_WEIGHT) {
            encoder->weight_place = places[i];
            encoder->builder.has_weights = is_there && !only_predicts;
        } else if (column->kind != COLUMN_IGNORED && !add_input(encoder, column, places[i])) {
            return false;
        }
    }
    return encoder->inputs != NULL;
}

/* Where the rows have been counted, data that is too large is refused before any is read. */
static bool start_encoder(struct encoder *encoder, const struct schema *schema,
                          const size_t *places)
{
    const struct table *table = encoder->table;
    const size_t rows =
        smaller(deal_share(table->request->settings->deal, table->rows) + 1, MAX_ROWS);

    encoder->builder.rows.layout = drove_table_is_sparse(schema) ? LAYOUT_SPARSE : LAYOUT_DENSE;
    encoder->builder.width = schema->features;
    encoder->labels = drove_labels_new(table->request, table->path, 1, encoder->error);
    return encoder->labels != NULL && take_columns(encoder, schema, places) &&
           drove_speller_adopt(&encoder->speller, &schema->classes, encoder->error) &&
           drove_builder_reserve(&encoder->builder, rows, rows * encoder->input_count,
                                 encoder->error);
}

bool drove_table_encode(struct table *table, const struct schema *schema, const size_t *places,
                        struct dataset *dataset, drove_error *error)
{
    struct encoder encoder = {.table = table, .error = error};
    bool done = start_encoder(&encoder, schema, places) && put_rows(&encoder);

    drove_builder_finish(&encoder.builder, &dataset->rows);
    if (done) {
        warn_of_gaps(&encoder, COLUMN_NUMBER, "missing number takes the training mean",
                     "missing numbers take the training mean");
        warn_of_gaps(&encoder, COLUMN_CATEGORY,
                     "cell has a category that the model never saw, and is ignored",
                     "cells have categories that the model never saw, and are ignored");
        done = drove_labels_finish(encoder.labels, dataset, error);
    }

    for (size_t i = 0; i < encoder.input_count; i++) {
        drove_folded_free(&encoder.inputs[i].categories);
    }
    free(encoder.inputs);
    drove_speller_free(&encoder.speller);
    drove_labels_free(encoder.labels);
    return done;
}
