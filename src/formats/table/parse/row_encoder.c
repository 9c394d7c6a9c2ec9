#include "formats/table/parse/row_encoder.h"

#include "base/memory.h"
#include "formats/io/decimal.h"
#include "formats/table/parse/content.h"
#include "formats/table/parse/short_number.h"

#include <math.h>
#include <stdio.h>

static bool refuse_cell(const struct row_encoder *encoder, size_t input, const struct record *row,
                        const char *fault, drove_error *error)
{
    const struct table *table = encoder->encoding->table;
    const size_t place = encoder->encoding->inputs[input].place;

    return FAIL_AT(error, table->path, row->line, "\"%.*s\" in the column \"%s\" %s",
                   SHOW(row->cells[place]), name_at(&table->names, place), fault);
}

static bool add_sighting(struct row_encoder *encoder, size_t input, const struct record *row,
                         const struct number *number, drove_error *error)
{
    const size_t place = encoder->encoding->inputs[input].place;

    if (!drove_reserve(&encoder->sightings, &encoder->sighting_capacity,
                       encoder->sighting_count + 1, sizeof *encoder->sightings, error)) {
        return false;
    }

    struct mark_sighting *sighting = &encoder->sightings[encoder->sighting_count++];

    *sighting = (struct mark_sighting){.line = row->line, .place = place, .number = *number};
    snprintf(sighting->text, sizeof sighting->text, "%.*s", SHOW(row->cells[place]));
    return true;
}

/* The leader checks the first number of each kind against those of the other workers. */
static inline bool note_marks(struct row_encoder *encoder, size_t input, const struct record *row,
                              const struct number *number, drove_error *error)
{
    const unsigned kind = number->proves | (unsigned)number->doubtful << 2;
    unsigned *sighted = &encoder->notes[input].mark_kinds;

    if ((kind & ~*sighted) == 0) {
        return true;
    }
    *sighted |= kind;
    return add_sighting(encoder, input, row, number, error);
}

/* A cell that is not spelt as a number: NaN if it is missing. */
static bool read_word_as_number(const struct row_encoder *encoder, size_t input,
                                const struct record *row, struct number *number, drove_error *error)
{
    const struct input *source = &encoder->encoding->inputs[input];
    const enum content content = drove_content_of(cell_at(row, source->place), number);

    if (content == CONTENT_MISSING || content == CONTENT_PLACEHOLDER) {
        number->value = NAN;
        return true;
    }
    number->value = (float)(number->value - source->column->offset);
    return content == CONTENT_NUMBER || content == CONTENT_BOOLEAN ||
           refuse_cell(encoder, input, row, "is not a number", error);
}

static bool read_number(struct row_encoder *encoder, size_t input, const struct record *row,
                        float *value, drove_error *error)
{
    const struct input *source = &encoder->encoding->inputs[input];
    const struct cell cell = cell_at(row, source->place);
    const double offset = source->column->offset;
    struct number number;

    if (holds_given_number(row, source->place)) {
        number.value = (float)(row->numbers[source->place] - offset);
    } else if (!drove_number_read(cell, &number)) {
        if (!read_word_as_number(encoder, input, row, &number, error)) {
            return false;
        }
    } else if (!note_marks(encoder, input, row, &number, error)) {
        return false;
    } else if (number.doubtful != 0 || offset != 0) {
        const unsigned mark = drove_table_mark_of(encoder->encoding->table, source->place, &number);

        if (offset != 0) {
            number.value = (float)(drove_number_double(cell, mark) - offset);
        } else if (mark != number.doubtful) {
            number.value = drove_number_value(cell, mark);
        }
    }
    *value = number.value;
    return !isinf(*value) ||
           refuse_cell(encoder, input, row, "is not a finite number that a float can hold", error);
}

/* Takes a cell that needs no second look: it says nothing new about the column's decimal mark. */
static inline bool read_usual_number(const struct input *source, const struct input_notes *notes,
                                     const struct record *row, float *value)
{
    struct short_number number;

    if (source->column->offset != 0 || !split_short_number(cell_at(row, source->place), &number) ||
        may_be_grouped(&number) || (number.decimals > 0 && (notes->mark_kinds & MARK_POINT) == 0)) {
        return false;
    }
    *value = short_number_value(&number);
    return true;
}

/* For a cell that is none of the input's names, letter for letter. */
static bool find_similar(struct row_encoder *encoder, size_t input, struct cell cell,
                         uint32_t *category, drove_error *error)
{
    const struct category_index *index = &encoder->encoding->inputs[input].categories;

    return drove_categories_find_similar(index, cell, &encoder->key, category, error) &&
           (*category == NO_NAME || drove_names_add(&encoder->notes[input].merged, cell.text,
                                                    cell.length, error) != NO_NAME);
}

/* NO_NAME if it is missing or unseen. */
static bool read_category(struct row_encoder *encoder, size_t input, const struct record *row,
                          uint32_t *category, drove_error *error)
{
    const struct input *source = &encoder->encoding->inputs[input];
    const struct cell cell = cell_at(row, source->place);

    *category = find_exact_category(&source->categories, cell);
    if (*category != NO_NAME || drove_is_missing(cell)) {
        return true;
    }
    if (!find_similar(encoder, input, cell, category, error)) {
        return false;
    }
    encoder->notes[input].gaps += *category == NO_NAME;
    return true;
}

/* Writes one feature of the row after the builder's last. */
static inline void put(const struct row_builder *builder, size_t feature, float value)
{
    const struct rows *rows = &builder->rows;

    if (rows->layout == LAYOUT_DENSE) {
        rows->values[rows->count * builder->width + feature] = value;
        return;
    }

    const size_t entry = rows->starts[rows->count + 1]++;

    rows->columns[entry] = (uint32_t)feature;
    rows->values[entry] = value;
}

static bool start_row(struct row_builder *builder, size_t most_entries, drove_error *error)
{
    const struct rows *rows = &builder->rows;
    const bool is_sparse = rows->layout == LAYOUT_SPARSE;
    const size_t entries = is_sparse && rows->count > 0 ? rows->starts[rows->count] : 0;

    if (!drove_builder_reserve(builder, rows->count + 1, entries + most_entries, error)) {
        return false;
    }
    if (is_sparse) {
        rows->starts[rows->count + 1] = entries;
    } else {
        memset(rows->values + rows->count * builder->width, 0, builder->width * sizeof(float));
    }
    return true;
}

static bool put_text(struct row_encoder *encoder, size_t input, const struct record *row,
                     drove_error *error)
{
    const struct cell cell = cell_at(row, encoder->encoding->inputs[input].place);

    return drove_texts_add(&encoder->builder.rows.texts, cell.text,
                           drove_is_missing(cell) ? 0 : cell.length, error);
}

static bool put_features(struct row_encoder *encoder, const struct record *row, drove_error *error)
{
    const struct encoding *encoding = encoder->encoding;

    for (size_t input = 0; input < encoding->feature_inputs; input++) {
        const struct column *column = encoding->inputs[input].column;
        uint32_t category = NO_NAME;
        float value = 0;

        if (column->kind == COLUMN_NUMBER &&
            read_usual_number(&encoding->inputs[input], &encoder->notes[input], row, &value)) {
            put(&encoder->builder, column->first_feature, value);
        } else if (column->kind == COLUMN_NUMBER) {
            if (!read_number(encoder, input, row, &value, error)) {
                return false;
            }
            encoder->notes[input].gaps += isnan(value) != 0;
            put(&encoder->builder, column->first_feature, value);
        } else if (column->kind == COLUMN_TEXT) {
            if (!put_text(encoder, input, row, error)) {
                return false;
            }
        } else if (!read_category(encoder, input, row, &category, error)) {
            return false;
        } else if (category != NO_NAME) {
            put(&encoder->builder, column->first_feature + category, 1);
        }
    }
    return true;
}

/* Brings a label into the spelling that labels.h expects: a plain number, or a class's name. */
static bool spell_label(struct row_encoder *encoder, const struct record *row, struct cell *label,
                        char plain[MAX_PLAIN_NUMBER], drove_error *error)
{
    const size_t input = label_input(encoder->encoding);
    const struct input *source = &encoder->encoding->inputs[input];
    uint32_t class = NO_NAME;
    struct number number;

    *label = row->cells[source->place];
    if (drove_number_read(*label, &number)) {
        const unsigned mark = drove_table_mark_of(encoder->encoding->table, source->place, &number);

        *label = drove_number_plain(*label, mark, plain);
        return note_marks(encoder, input, row, &number, error);
    }
    if (find_exact_category(&source->categories, *label) == NO_NAME &&
        !find_similar(encoder, input, *label, &class, error)) {
        return false;
    }
    if (class != NO_NAME) {
        *label = cell_of(name_at(source->categories.names, class));
    }
    return true;
}

static bool put_target(struct row_encoder *encoder, const struct record *row, bool lacks_label,
                       drove_error *error)
{
    const struct rows *rows = &encoder->builder.rows;
    struct cell label = cell_of("");
    char plain[MAX_PLAIN_NUMBER];

    return (lacks_label || spell_label(encoder, row, &label, plain, error)) &&
           drove_labels_add(encoder->encoding->labels, encoder->worker, label.text, label.length,
                            row->line, &rows->targets[rows->count], error);
}

static bool put_weight(struct row_encoder *encoder, const struct record *row, drove_error *error)
{
    const size_t input = weight_input(encoder->encoding);
    float *weight = &encoder->builder.rows.weights[encoder->builder.rows.count];

    return read_number(encoder, input, row, weight, error) &&
           (*weight >= 0 ||
            refuse_cell(encoder, input, row, "is not a weight of 0 or more", error));
}

static bool put_difficulty(struct row_encoder *encoder, const struct record *row,
                           drove_error *error)
{
    const struct rows *rows = &encoder->builder.rows;

    return read_number(encoder, difficulty_input(encoder->encoding), row,
                       &rows->difficulties[rows->count], error);
}

bool drove_encode_row(struct row_encoder *encoder, const struct record *row, drove_error *error)
{
    const struct encoding *encoding = encoder->encoding;
    struct row_builder *builder = &encoder->builder;
    const bool lacks_label = builder->has_targets &&
                             drove_table_lacks_label(encoding->table, row,
                                                     encoding->inputs[label_input(encoding)].place);

    if (lacks_label && drove_labels_leave_out(encoding->labels, encoder->worker, row->line)) {
        return true;
    }
    if (!start_row(builder, encoding->feature_inputs, error) ||
        !put_features(encoder, row, error) ||
        (builder->has_targets && !put_target(encoder, row, lacks_label, error)) ||
        (builder->has_weights && !put_weight(encoder, row, error)) ||
        (builder->has_difficulties && !put_difficulty(encoder, row, error))) {
        return false;
    }
    builder->rows.count++;
    return true;
}
