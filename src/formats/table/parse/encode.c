/* Turning a table's rows into numbers. Every row is converted, kept or not, so that all ranks
 * meet the same errors and give the same warnings. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/io/collector.h"
#include "formats/table/parse/row_encoder.h"
#include "formats/table/parse/rows.h"
#include "formats/table/parse/spelling_cache.h"

#include <stdio.h>

/* Rows are dense while that takes at most this many values for each cell, or this many in all. */
#define DENSE_VALUES_PER_CELL 4
#define ALWAYS_DENSE_FEATURES 64

struct worker {
    struct row_encoder encoder;
    struct placement placement;
    struct texts kept; /* the block's */
    char padding[CACHE_LINE];
};

struct loader {
    struct table *table;
    struct encoding encoding;
    struct worker *workers;
    size_t worker_count; /* with the leader's spare one */
    struct collector collector;
    struct places kept;
};

static bool gives_features(const struct column *column)
{
    return column->kind == COLUMN_NUMBER || column->kind == COLUMN_CATEGORY ||
           column->kind == COLUMN_TEXT;
}

static size_t count_feature_inputs(const struct schema *schema)
{
    size_t count = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        count += gives_features(&schema->columns[i]);
    }
    return count;
}

bool drove_table_is_sparse(const struct schema *schema)
{
    return derives_features(&schema->derived) ||
           schema->features >
               larger(DENSE_VALUES_PER_CELL * count_feature_inputs(schema), ALWAYS_DENSE_FEATURES);
}

/* ---- Reading ---- */

static bool take_row(void *context, size_t worker, const struct record *row, drove_error *error)
{
    const struct loader *loader = context;

    for (size_t i = 0; i < loader->kept.count; i++) {
        const struct cell cell = cell_at(row, loader->kept.items[i]);

        if (!drove_texts_add(&loader->workers[worker].kept, cell.text, cell.length, error)) {
            return false;
        }
    }
    return drove_encode_row(&loader->workers[worker].encoder, row, error);
}

static void list_uses(const void *context, enum cell_use *uses)
{
    const struct encoding *encoding = &((const struct loader *)context)->encoding;

    for (size_t i = 0; i < input_count(encoding); i++) {
        const struct input *input = &encoding->inputs[i];

        if (input->column != NULL) {
            uses[input->place] =
                input->column->kind == COLUMN_NUMBER ? CELL_AS_NUMBER : CELL_AS_TEXT;
        }
    }
}

static bool pass_on_kept(struct texts *block, struct kept_cells *kept, drove_error *error)
{
    for (size_t i = 0; i < block->count; i++) {
        const struct range cell = text_at(block, i);

        if (!drove_texts_add(&kept->cells, block->bytes + cell.first, cell.count, error)) {
            return false;
        }
    }
    block->count = 0;
    return true;
}

static bool place_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    struct loader *loader = context;
    struct worker *worker = &loader->workers[index];
    struct row_encoder *encoder = &worker->encoder;

    for (size_t i = 0; i < encoder->sighting_count; i++) {
        if (!drove_table_check_marks(loader->table, &encoder->sightings[i], error)) {
            return false;
        }
    }
    encoder->sighting_count = 0;
    return pass_on_kept(&worker->kept, loader->table->request->kept, error) &&
           drove_collector_place(&loader->collector, &encoder->builder.rows, block,
                                 &worker->placement, error) &&
           drove_labels_place(loader->encoding.labels, index, worker->placement.rows, error);
}

static void store_block(void *context, size_t index)
{
    const struct loader *loader = context;
    struct worker *worker = &loader->workers[index];

    drove_collector_store(&loader->collector, &worker->encoder.builder.rows, &worker->placement);
    worker->encoder.builder.rows.count = 0;
    worker->encoder.builder.rows.texts.count = 0;
}

static bool end_batch(void *context, drove_error *error)
{
    struct loader *loader = context;

    return drove_collector_end_batch(&loader->collector, error);
}

static void warn_of_skipped_lines(const struct table *table, const struct skipped_lines *skipped)
{
    if (skipped->comments > 0) {
        drove_warn(warnings_of(table),
                   "%s:%zu: this line starts with # and is left out as a comment, though it is as "
                   "wide as a row (%zu in all)",
                   table->path, skipped->first_comment, skipped->comments);
    }
    if (skipped->footer != 0) {
        drove_warn(warnings_of(table), "%s:%zu: the totals or notes from here on are left out",
                   table->path, skipped->footer);
    }
    if (skipped->empty_row != 0 && table->request->labels_optional) {
        drove_warn(warnings_of(table),
                   "%s:%zu: a row of empty cells is skipped, and gets no prediction; write NA in "
                   "it to get one",
                   table->path, skipped->empty_row);
    }
}

static bool read_rows(struct loader *loader, drove_error *error)
{
    const struct table *table = loader->table;
    const struct row_visitor visitor = {
        .take = take_row,
        .place = place_block,
        .store = store_block,
        .end_batch = table->request->sink != NULL ? end_batch : NULL,
        .list_uses = list_uses,
    };
    struct skipped_lines skipped;

    if (!drove_table_read_rows(table, &visitor, loader, &skipped, error)) {
        return false;
    }
    warn_of_skipped_lines(table, &skipped);
    if (table->rows != 0 && table->rows != loader->collector.positions) {
        return FAIL_AT(error, table->path, 0, "the file changed while it was being read");
    }
    return drove_labels_report_left_out(loader->encoding.labels, error) &&
           drove_collector_check_rows(&loader->collector, error);
}

/* ---- Warnings ---- */

/* Adds what the other workers noticed to the first one's notes. */
static bool gather_notes(const struct loader *loader, drove_error *error)
{
    struct input_notes *totals = loader->workers[0].encoder.notes;

    for (size_t worker = 1; worker < loader->worker_count; worker++) {
        for (size_t input = 0; input < input_count(&loader->encoding); input++) {
            const struct input_notes *notes = &loader->workers[worker].encoder.notes[input];

            totals[input].gaps += notes->gaps;
            for (size_t i = 0; i < notes->merged.count; i++) {
                const char *text = name_at(&notes->merged, i);

                if (drove_names_add(&totals[input].merged, text, strlen(text), error) == NO_NAME) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void warn_of_gaps(const struct loader *loader, enum column_kind kind, const char *one,
                         const char *several)
{
    const struct input_notes *notes = loader->workers[0].encoder.notes;
    char list[240] = "";
    size_t used = 0;
    size_t gaps = 0;

    for (size_t i = 0; i < loader->encoding.feature_inputs; i++) {
        const struct column *column = loader->encoding.inputs[i].column;

        if (column->kind != kind || notes[i].gaps == 0) {
            continue;
        }
        if (used + 2 * (size_t)MAX_SHOWN < sizeof list) {
            used +=
                (size_t)snprintf(list + used, sizeof list - used, "%s%zu in \"%.*s\"",
                                 gaps > 0 ? ", " : "", notes[i].gaps, SHOW(cell_of(column->name)));
        } else {
            snprintf(list + used, sizeof list - used, ", ...");
        }
        gaps += notes[i].gaps;
    }
    if (gaps > 0) {
        drove_warn(warnings_of(loader->table), "%s: %zu %s (%s)", loader->table->path, gaps,
                   gaps == 1 ? one : several, list);
    }
}

static bool warn_of_cells(const struct loader *loader, drove_error *error)
{
    const struct table *table = loader->table;

    if (!gather_notes(loader, error)) {
        return false;
    }
    for (size_t i = 0; i < input_count(&loader->encoding); i++) {
        const struct input *input = &loader->encoding.inputs[i];
        const struct names *merged = &loader->workers[0].encoder.notes[i].merged;

        if (merged->count > 0 &&
            !drove_categories_warn_of_merges(&input->categories, merged, table->path,
                                             input->column->name, warnings_of(table), error)) {
            return false;
        }
    }
    warn_of_gaps(loader, COLUMN_NUMBER, "missing number takes the training mean",
                 "missing numbers take the training mean");
    warn_of_gaps(loader, COLUMN_CATEGORY,
                 "cell has a category that the model never saw, and is ignored",
                 "cells have categories that the model never saw, and are ignored");
    return true;
}

/* ---- Setting up ---- */

static bool index_spellings(const struct read_request *request, size_t column,
                            struct category_index *index, drove_error *error)
{
    return request->spellings != NULL
               ? drove_spelling_cache_lend(request->spellings, column, index, error)
               : drove_categories_index(index, error);
}

static bool find_inputs(struct loader *loader, const struct schema *schema, const size_t *places,
                        drove_error *error)
{
    const struct table *table = loader->table;
    const struct read_request *request = table->request;
    const bool only_predicts = request->labels_optional && request->sink != NULL;
    struct encoding *encoding = &loader->encoding;
    size_t features = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        const bool is_there = places[i] < table->frame.width;
        struct input input = {
            .column = column,
            .place = places[i],
            .categories = {.names = &column->categories, .rule = schema->case_rule},
        };
        size_t at = 0;

        if (gives_features(column)) {
            at = features++;
        } else if (column->kind == COLUMN_LABEL && is_there && labels_are_wanted(request)) {
            at = label_input(encoding);
            input.categories.names =
                request->schema != NULL ? &schema->classes : &table->label_words;
            input.categories.holds_labels = true;
        } else if (column->kind == COLUMN_WEIGHT && is_there && !only_predicts) {
            at = weight_input(encoding);
        } else {
            continue;
        }
        encoding->inputs[at] = input;
        if (!index_spellings(request, i, &encoding->inputs[at].categories, error)) {
            return false;
        }
    }
    return true;
}

/* No schema records this column, and a file that only validates need not have it. */
static void find_difficulty(struct loader *loader)
{
    static const struct column numbers = {.kind = COLUMN_NUMBER};
    const char *name = loader->table->request->settings->difficulty;
    size_t place = NO_PLACE;
    drove_error absence;

    if (name != NULL && drove_table_find_option(loader->table, "--difficulty",
                                                drove_cell_trim(cell_of(name)), &place, &absence)) {
        loader->encoding.inputs[difficulty_input(&loader->encoding)] =
            (struct input){.column = &numbers, .place = place};
    }
}

static bool find_kept(struct loader *loader, drove_error *error)
{
    struct table *table = loader->table;
    struct kept_cells *kept = table->request->kept;
    bool done =
        kept == NULL || drove_table_find_list(table, "--keep", kept->list, &loader->kept, error);

    for (size_t i = 0; done && kept != NULL && i < loader->kept.count; i++) {
        const char *name = name_at(&table->names, loader->kept.items[i]);

        done = drove_texts_add(&kept->names, name, strlen(name), error);
    }
    return done;
}

static bool start_workers(struct loader *loader, drove_error *error)
{
    for (size_t i = 0; i < loader->worker_count; i++) {
        struct row_encoder *encoder = &loader->workers[i].encoder;

        *encoder = (struct row_encoder){
            .encoding = &loader->encoding,
            .worker = i,
            .builder = loader->collector.builder,
            .notes = drove_allocate(input_count(&loader->encoding), sizeof *encoder->notes, error),
        };
        if (encoder->notes == NULL) {
            return false;
        }
    }
    return true;
}

/* Where the rows have been counted, data that is too large is refused before any is read. */
static bool start_loader(struct loader *loader, const struct schema *schema, const size_t *places,
                         drove_error *error)
{
    const struct table *table = loader->table;
    struct encoding *encoding = &loader->encoding;
    const size_t rows = shard_size(table->request->settings->shard, table->rows);

    encoding->inputs = drove_allocate(input_count(encoding), sizeof *encoding->inputs, error);
    encoding->labels = drove_labels_new(table->request, table->path, table->plan.workers, error);
    loader->workers = drove_allocate(loader->worker_count, sizeof *loader->workers, error);
    if (encoding->inputs == NULL || encoding->labels == NULL || loader->workers == NULL ||
        !find_inputs(loader, schema, places, error) || !find_kept(loader, error)) {
        return false;
    }
    find_difficulty(loader);
    loader->collector.builder = (struct row_builder){
        .rows = {.layout = drove_table_is_sparse(schema) ? LAYOUT_SPARSE : LAYOUT_DENSE},
        .width = schema->features,
        .has_targets = encoding->inputs[label_input(encoding)].column != NULL,
        .has_weights = encoding->inputs[weight_input(encoding)].column != NULL,
        .has_difficulties = encoding->inputs[difficulty_input(encoding)].column != NULL,
    };
    return start_workers(loader, error) &&
           drove_builder_reserve(&loader->collector.builder, rows, rows * encoding->feature_inputs,
                                 error);
}

static void free_loader(struct loader *loader)
{
    const bool owns_indexes = loader->table->request->spellings == NULL;
    struct encoding *encoding = &loader->encoding;

    for (size_t worker = 0; loader->workers != NULL && worker < loader->worker_count; worker++) {
        struct row_encoder *encoder = &loader->workers[worker].encoder;

        for (size_t i = 0; encoder->notes != NULL && i < input_count(encoding); i++) {
            drove_names_free(&encoder->notes[i].merged);
        }
        drove_rows_free(&encoder->builder.rows);
        free(encoder->notes);
        free(encoder->sightings);
        free(encoder->key.text);
        drove_texts_free(&loader->workers[worker].kept);
    }
    for (size_t i = 0; owns_indexes && encoding->inputs != NULL && i < input_count(encoding); i++) {
        drove_folded_free(&encoding->inputs[i].categories.folded);
    }
    free(loader->kept.items);
    free(loader->workers);
    free(encoding->inputs);
    drove_labels_free(encoding->labels);
}

bool drove_table_encode(struct table *table, const struct schema *schema, const size_t *places,
                        struct dataset *dataset, drove_error *error)
{
    struct loader loader = {
        .table = table,
        .encoding = {.table = table, .feature_inputs = count_feature_inputs(schema)},
        .worker_count = table->plan.workers + 1,
        .collector = {.request = table->request, .stream = table->stream},
    };
    bool done = start_loader(&loader, schema, places, error) && read_rows(&loader, error);

    drove_builder_finish(&loader.collector.builder, &dataset->rows);
    done = done && warn_of_cells(&loader, error) &&
           drove_labels_finish(loader.encoding.labels, dataset, error);
    free_loader(&loader);
    return done;
}
