/* How long a row is shows only when it is made, so each part is made on its own and then copied to
 * its place. */
#include "features/make.h"

#include "base/memory.h"
#include "data/builder.h"
#include "data/entries.h"
#include "features/crosses.h"
#include "machine/tasks.h"

#include <string.h>

struct made_part {
    struct rows rows;
    size_t first_row; /* in the whole */
    size_t first_entry;
};

struct maker {
    struct parts cut;
    const struct corpus *corpora;
    struct shard shard;
    struct made_part *parts;
    struct rows whole;
};

/* One task's rows, and its scratch room. */
struct row_writer {
    const struct schema *schema;
    const struct rows *plain;
    const struct corpus *corpora;
    struct row_builder builder;
    size_t entries;
    uint32_t *column_features;
    struct pair *pairs;
    struct sorting_room room;
    struct terms terms;
    drove_error *error;
};

static struct row_builder builder_like(const struct rows *plain)
{
    return (struct row_builder){
        .rows = {.layout = LAYOUT_SPARSE},
        .has_targets = plain->targets != NULL,
        .has_weights = plain->weights != NULL,
        .has_difficulties = plain->difficulties != NULL,
    };
}

static bool reserve_entries(struct row_writer *writer, size_t more)
{
    return drove_builder_reserve(&writer->builder, writer->builder.rows.count + 1,
                                 writer->entries + more, writer->error);
}

static bool write_plain_entries(struct row_writer *writer, size_t row)
{
    const struct rows *plain = writer->plain;
    struct rows *rows = &writer->builder.rows;

    if (!reserve_entries(writer, plain->starts[row + 1] - plain->starts[row])) {
        return false;
    }
    for (size_t at = plain->starts[row]; at < plain->starts[row + 1]; at++) {
        rows->columns[writer->entries] = plain->columns[at];
        rows->values[writer->entries++] = plain->values[at];
    }
    return true;
}

static bool write_crosses(struct row_writer *writer, size_t row, size_t first_feature)
{
    const size_t first = writer->entries;
    const size_t count = drove_crosses_of_row(writer->schema, writer->plain, row,
                                              writer->column_features, writer->pairs);
    struct rows *rows = &writer->builder.rows;

    if (!reserve_entries(writer, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t number =
            drove_pairs_find(&writer->schema->derived.crossed, writer->pairs[i]);

        if (number != NO_PAIR) {
            rows->columns[writer->entries] = (uint32_t)first_feature + number;
            rows->values[writer->entries++] = 1;
        }
    }
    return drove_entries_sort(rows->columns + first, rows->values + first, writer->entries - first,
                              &writer->room, writer->error);
}

static bool find_terms(struct row_writer *writer, size_t row, size_t text)
{
    const struct derived *derived = &writer->schema->derived;
    const struct vocabulary *vocabulary = &derived->vocabularies[text];
    const struct texts *texts = &writer->plain->texts;
    const struct range cell = text_at(texts, row * derived->vocabulary_count + text);
    struct numbered_text numbered;

    if (writer->corpora != NULL) {
        numbered = writer->corpora[text].texts[row];
    } else if (!drove_number_words(&numbered, &writer->terms, vocabulary, texts->bytes + cell.first,
                                   cell.count, writer->error)) {
        return false;
    }
    return drove_terms_find(&writer->terms, vocabulary, numbered, writer->error);
}

static bool write_texts(struct row_writer *writer, size_t row, size_t first_feature)
{
    const struct derived *derived = &writer->schema->derived;
    struct rows *rows = &writer->builder.rows;

    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[i];

        if (!find_terms(writer, row, i) || !reserve_entries(writer, writer->terms.count)) {
            return false;
        }
        writer->entries +=
            drove_terms_weigh(&writer->terms, vocabulary, first_feature,
                              rows->columns + writer->entries, rows->values + writer->entries);
        first_feature += term_count(vocabulary);
    }
    return true;
}

static bool write_row(struct row_writer *writer, size_t row)
{
    const size_t first_derived = plain_features(writer->schema);
    struct rows *rows = &writer->builder.rows;

    if (!write_plain_entries(writer, row) || !write_crosses(writer, row, first_derived) ||
        !write_texts(writer, row, first_derived + writer->schema->derived.crossed.count)) {
        return false;
    }
    if (writer->builder.has_targets) {
        rows->targets[rows->count] = writer->plain->targets[row];
    }
    if (writer->builder.has_weights) {
        rows->weights[rows->count] = writer->plain->weights[row];
    }
    if (writer->builder.has_difficulties) {
        rows->difficulties[rows->count] = writer->plain->difficulties[row];
    }
    rows->starts[++rows->count] = writer->entries;
    return true;
}

static bool make_part(void *context, size_t index, drove_error *error)
{
    const struct maker *maker = context;
    const struct schema *schema = maker->cut.schema;
    const struct range rows = drove_part_rows(&maker->cut, index);
    struct row_writer writer = {
        .schema = schema,
        .plain = maker->cut.plain,
        .corpora = maker->corpora,
        .builder = builder_like(maker->cut.plain),
        .column_features = drove_allocate(schema->column_count, sizeof(uint32_t), error),
        .pairs = drove_allocate(schema->derived.crosses.count, sizeof(struct pair), error),
        .error = error,
    };
    bool done =
        writer.column_features != NULL && writer.pairs != NULL && reserve_entries(&writer, 0);

    for (size_t row = rows.first; done && row < rows.first + rows.count; row++) {
        done = !shard_keeps(maker->shard, row) || write_row(&writer, row);
    }
    drove_builder_finish(&writer.builder, &maker->parts[index].rows);
    free(writer.column_features);
    free(writer.pairs);
    free(writer.room.items);
    drove_terms_free(&writer.terms);
    return done;
}

static bool place_parts(struct maker *maker, drove_error *error)
{
    struct row_builder builder = builder_like(maker->cut.plain);
    size_t rows = 0;
    size_t entries = 0;

    for (size_t i = 0; i < maker->cut.count; i++) {
        struct made_part *part = &maker->parts[i];

        part->first_row = rows;
        part->first_entry = entries;
        rows += part->rows.count;
        entries += part->rows.starts[part->rows.count];
    }

    const bool reserved = drove_builder_reserve(&builder, rows, entries, error);

    drove_builder_finish(&builder, &maker->whole);
    maker->whole.count = rows;
    return reserved;
}

static bool copy_part(void *context, size_t index, drove_error *error)
{
    const struct maker *maker = context;
    const struct rows *whole = &maker->whole;
    struct made_part *part = &maker->parts[index];
    struct rows *rows = &part->rows;
    const size_t entries = rows->starts[rows->count];

    (void)error;
    memcpy(whole->columns + part->first_entry, rows->columns, entries * sizeof *rows->columns);
    memcpy(whole->values + part->first_entry, rows->values, entries * sizeof *rows->values);
    for (size_t row = 1; row <= rows->count; row++) {
        whole->starts[part->first_row + row] = part->first_entry + rows->starts[row];
    }
    if (rows->targets != NULL) {
        memcpy(whole->targets + part->first_row, rows->targets, rows->count * sizeof(float));
    }
    if (rows->weights != NULL) {
        memcpy(whole->weights + part->first_row, rows->weights, rows->count * sizeof(float));
    }
    if (rows->difficulties != NULL) {
        memcpy(whole->difficulties + part->first_row, rows->difficulties,
               rows->count * sizeof(float));
    }
    drove_rows_free(rows);
    return true;
}

bool drove_make_rows(struct rows *rows, const struct schema *schema, const struct rows *plain,
                     const struct corpus *corpora, struct shard shard,
                     const struct feature_settings *settings, drove_error *error)
{
    struct maker maker = {.cut = drove_parts_of(schema, plain, settings, MAX_ROWS),
                          .corpora = corpora,
                          .shard = shard};

    maker.parts = drove_allocate(maker.cut.count, sizeof *maker.parts, error);

    const bool done =
        maker.parts != NULL &&
        drove_run_tasks(maker.cut.count, settings->workers, make_part, &maker, error) &&
        place_parts(&maker, error) &&
        drove_run_tasks(maker.cut.count, settings->workers, copy_part, &maker, error);

    for (size_t i = 0; maker.parts != NULL && i < maker.cut.count; i++) {
        drove_rows_free(&maker.parts[i].rows);
    }
    free(maker.parts);
    if (!done) {
        drove_rows_free(&maker.whole);
    }
    *rows = maker.whole;
    return done;
}
