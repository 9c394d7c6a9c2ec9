/* Reading a table. To learn a schema the file is read twice: what a column is shows only after its
 * last row, and keeping the text until then would take many times the memory of the numbers.
 * Against a model's schema it is read once, unless that schema is to grow. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/format.h"
#include "formats/table/parse/column_rows.h"
#include "formats/table/sniff/extend.h"
#include "formats/with_features.h"

/* Each worker keeps some 300 bytes for each column. */
#define MOST_COLUMNS_OF_ALL_WORKERS ((size_t)1 << 20)

/* No text is like those below it, so that is no sign of a header. */
static bool is_a_text_a_line(const struct table *table, const struct schema *expected)
{
    return expected != NULL && expected->derived.vocabulary_count > 0 &&
           table->frame.sample.usual_extent == 1;
}

static bool find_frame(struct table *table, const struct schema *expected, drove_error *error)
{
    struct header_hints hints = {.names = {.folding = FOLD_NAME}};
    bool found = drove_table_expect_names(table->request->settings, expected, &hints, error);

    hints.by_shape = hints.by_shape && !is_a_text_a_line(table, expected);
    found = found && drove_frame_find(&table->frame, &hints, error);

    drove_folded_free(&hints.names);
    return found;
}

static struct prose expected_prose(const struct read_request *request)
{
    const struct schema *schema = request->schema;

    if (schema == NULL) {
        return (struct prose){request->settings->text != NULL, request->settings->text};
    }
    if (schema->derived.vocabulary_count == 0) {
        return (struct prose){0};
    }
    return (struct prose){true, schema->has_header
                                    ? schema->columns[schema->derived.vocabularies[0].column].name
                                    : NULL};
}

/* A model's names help to find the header only if the way of training does not find them, so that
 * a file is never framed in one way to train and in another to predict. */
static bool frame_file(struct table *table, drove_error *error)
{
    const struct schema *schema = table->request->schema;

    if (!drove_frame_open(&table->frame, table->stream, expected_prose(table->request), error) ||
        !find_frame(table, NULL, error)) {
        return false;
    }
    if (schema != NULL && !drove_table_is_framed_as(table, schema) &&
        !find_frame(table, schema, error)) {
        return false;
    }
    drove_frame_warn_of_top(&table->frame, table->path, warnings_of(table));
    table->plan = drove_plan_reading(table->stream, table->request->settings);
    table->plan.workers =
        clamp(MOST_COLUMNS_OF_ALL_WORKERS / table->frame.width, 1, table->plan.workers);
    return true;
}

static bool open_table(struct table *table, drove_error *error)
{
    if (!(table->request->columns != NULL ? drove_table_frame_columns(table, error)
                                          : frame_file(table, error))) {
        return false;
    }
    table->marks = drove_allocate(table->frame.width, sizeof *table->marks, error);
    return table->marks != NULL && drove_table_name_columns(table, error);
}

static bool fit_to_schema(struct table *table, size_t *places, drove_error *error)
{
    if (!drove_table_bind(table, places, error)) {
        return false;
    }
    if (table->request->growing != NULL) {
        return drove_table_extend(table, places, error) &&
               drove_table_warn_of_overruled(table, places, error);
    }
    return !table->request->is_for_warm_start ||
           drove_table_warn_of_overruled(table, places, error);
}

static bool read_rows(struct table *table, struct dataset *dataset, drove_error *error)
{
    const struct schema *given = table->request->schema;
    const struct schema *schema = given != NULL ? given : &dataset->schema;
    const bool grows = given != NULL && table->request->growing != NULL;
    size_t *places = drove_allocate(schema->column_count + (grows ? table->frame.width : 0),
                                    sizeof *places, error);

    if (places == NULL) {
        return false;
    }
    for (size_t i = 0; i < schema->column_count; i++) {
        places[i] = i;
    }

    const bool done = (given == NULL || fit_to_schema(table, places, error)) &&
                      drove_table_encode(table, schema, places, dataset, error);

    free(places);
    return done;
}

static bool read_plain_table(struct stream *stream, const struct read_request *request,
                             struct dataset *dataset, drove_error *error)
{
    const bool learns = request->schema == NULL;
    const bool reads_twice = learns || request->growing != NULL;
    struct table table = {
        .request = request,
        .stream = stream,
        .path = drove_stream_name(stream),
        .folded = {.folding = FOLD_NAME},
    };
    const bool done =
        (!reads_twice || drove_stream_keep(stream, error)) && open_table(&table, error) &&
        (!learns || drove_table_learn(&table, dataset, error)) && read_rows(&table, dataset, error);

    drove_frame_free(&table.frame);
    drove_names_free(&table.names);
    drove_names_free(&table.label_words);
    drove_pairs_free(&table.crosses);
    drove_folded_free(&table.folded);
    free(table.marks);
    return done;
}

static bool read_table(struct stream *stream, const struct read_request *request,
                       struct dataset *dataset, drove_error *error)
{
    return drove_read_with_features(read_plain_table, stream, request, dataset, error);
}

/* Any text may be a table. */
static bool recognises_table(const char *head, size_t length, const struct read_request *request)
{
    (void)head;
    (void)length;
    (void)request;
    return true;
}

const struct format drove_table_format = {
    .name = "csv",
    .is_text = true,
    .recognises = recognises_table,
    .read = read_table,
};
