/* Turning one row of cells into features, a target and a weight. */
#ifndef DROVE_FORMATS_TABLE_PARSE_ROW_ENCODER_H
#define DROVE_FORMATS_TABLE_PARSE_ROW_ENCODER_H

#include "data/builder.h"
#include "formats/labels/labels.h"
#include "formats/table/parse/categories.h"
#include "formats/table/parse/marks.h"

/* A column that is read. */
struct input {
    const struct column *column; /* NULL for one of the last three that is absent or not needed */
    size_t place;
    struct category_index categories;
};

/* What all workers share, and only read. */
struct encoding {
    const struct table *table;
    struct input *inputs; /* those that give features, then label, weight and difficulty */
    size_t feature_inputs;
    struct labels *labels;
};

static inline size_t label_input(const struct encoding *encoding)
{
    return encoding->feature_inputs;
}

static inline size_t weight_input(const struct encoding *encoding)
{
    return encoding->feature_inputs + 1;
}

static inline size_t difficulty_input(const struct encoding *encoding)
{
    return encoding->feature_inputs + 2;
}

static inline size_t input_count(const struct encoding *encoding)
{
    return encoding->feature_inputs + 3;
}

/* What one worker has noticed in one input. */
struct input_notes {
    size_t gaps;         /* missing numbers, or unseen categories */
    unsigned mark_kinds; /* the kinds of number that have been sighted */
    struct names merged; /* spellings that were read as others */
};

/* One worker's. Set the first four and leave the rest 0. */
struct row_encoder {
    const struct encoding *encoding;
    size_t worker;
    struct row_builder builder;
    struct input_notes *notes; /* [input_count] */

    struct mark_sighting *sightings; /* since the leader last took them */
    size_t sighting_count;
    size_t sighting_capacity;
    struct key_buffer key;
};

/* Appends the row to the builder, unless it is left out for want of a label. */
bool drove_encode_row(struct row_encoder *encoder, const struct record *row, drove_error *error);

#endif
