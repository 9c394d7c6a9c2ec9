/* Finding a model's columns in another file: by name if both have names, else by position. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/labels/labels.h"
#include "formats/table/parse/marks.h"

static bool is_feature(const struct column *column)
{
    return column->kind == COLUMN_NUMBER || column->kind == COLUMN_CATEGORY ||
           column->kind == COLUMN_TEXT;
}

/* Exact names go first, so that of "A" and "a" neither takes the other's column. */
static bool bind_by_name(struct table *table, size_t *places, drove_error *error)
{
    const struct schema *schema = table->request->schema;
    bool *taken = drove_allocate(table->frame.width, sizeof *taken, error);
    bool done = taken != NULL;

    for (size_t i = 0; done && i < schema->column_count; i++) {
        const char *name = schema->columns[i].name;
        const uint32_t found = drove_names_find(&table->names, name, strlen(name));

        places[i] = found != NO_NAME ? found : NO_PLACE;
        if (found != NO_NAME) {
            taken[found] = true;
        }
    }
    for (size_t i = 0; done && i < schema->column_count; i++) {
        size_t similar = NO_PLACE;

        done = places[i] != NO_PLACE ||
               drove_table_find_column(table, cell_of(schema->columns[i].name), &similar, error);
        if (similar != NO_PLACE && !taken[similar]) {
            places[i] = similar;
            taken[similar] = true;
        }
    }
    free(taken);
    return done;
}

static size_t place_in_order(const struct schema *schema, unsigned absent_kinds, size_t *places)
{
    size_t width = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        places[i] = (absent_kinds >> schema->columns[i].kind & 1) != 0 ? NO_PLACE : width++;
    }
    return width;
}

/* The file has all of the training file's columns, or all but the label, or the features alone. */
static bool bind_by_position(struct table *table, size_t *places, drove_error *error)
{
    static const unsigned absences[] = {
        0,
        1U << COLUMN_LABEL,
        1U << COLUMN_LABEL | 1U << COLUMN_WEIGHT,
        1U << COLUMN_LABEL | 1U << COLUMN_WEIGHT | 1U << COLUMN_IGNORED,
    };
    const struct schema *schema = table->request->schema;
    const struct sample *sample = &table->frame.sample;

    for (size_t i = 0; i < COUNT_OF(absences); i++) {
        const size_t width = place_in_order(schema, absences[i], places);

        /* The last cells of a few rows may all be empty, which is not the same as absent. */
        if (width < table->frame.width || width > larger(table->frame.width, sample->usual_count)) {
            continue;
        }
        if (schema->has_header) {
            drove_warn(warnings_of(table),
                       "%s has no header, so its columns are taken in the training file's order",
                       table->path);
        }
        return true;
    }
    return FAIL_AT(error, table->path, 0,
                   "the table has %zu columns and no names to match, and the model was trained on "
                   "%zu",
                   table->frame.width, schema->column_count);
}

static bool check_column(struct table *table, const struct column *column, size_t *place,
                         drove_error *error)
{
    const struct read_request *request = table->request;
    const bool is_label = column->kind == COLUMN_LABEL && labels_are_wanted(request);
    char list[240];

    if (is_label && *place == NO_PLACE && request->settings->label != NULL &&
        !request->labels_optional) {
        return drove_table_find_option(table, "--label", cell_of(request->settings->label), place,
                                       error);
    }
    if (*place != NO_PLACE || !(is_feature(column) || (is_label && !request->labels_optional))) {
        return true;
    }
    if (table->frame.header == NULL) {
        return FAIL_AT(error, table->path, 0, "the table has no column for the label");
    }
    drove_table_list_columns(table, list, sizeof list);
    return FAIL_AT(error, table->path, table->frame.header->line,
                   "there is no column \"%.*s\", which %s; the header has %s",
                   SHOW(cell_of(column->name)), is_label ? "holds the label" : "the model needs",
                   list);
}

/* Whoever trains on a column expects it to count. To predict, extra columns are usual, and an
 * update takes them in. */
static bool warn_of_new_columns(struct table *table, const size_t *places, drove_error *error)
{
    const struct read_request *request = table->request;

    if (request->labels_optional || request->sink != NULL || request->growing != NULL) {
        return true;
    }

    bool *is_known = drove_allocate(table->frame.width, sizeof *is_known, error);
    struct places dropped = {0};
    drove_error absent; /* the training file's --drop may name a column that this one lacks */

    if (is_known == NULL) {
        return false;
    }
    drove_table_find_list(table, "--drop", request->settings->drop, &dropped, &absent);
    for (size_t i = 0; i < dropped.count; i++) {
        is_known[dropped.items[i]] = true;
    }
    for (size_t i = 0; i < request->schema->column_count; i++) {
        if (places[i] < table->frame.width) {
            is_known[places[i]] = true;
        }
    }
    for (size_t place = 0; place < table->frame.width; place++) {
        if (!is_known[place]) {
            drove_warn(warnings_of(table),
                       "%s: the column \"%.*s\" is ignored, since the model was made without it; "
                       "--update would learn it",
                       table->path, SHOW(cell_of(name_at(&table->names, place))));
        }
    }
    free(dropped.items);
    free(is_known);
    return true;
}

bool drove_table_bind(struct table *table, size_t *places, drove_error *error)
{
    const struct schema *schema = table->request->schema;
    const bool has_names = schema->has_header && table->frame.header != NULL;

    if (!(has_names ? bind_by_name(table, places, error)
                    : bind_by_position(table, places, error))) {
        return false;
    }
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        if (!check_column(table, column, &places[i], error)) {
            return false;
        }
        if (places[i] < table->frame.width && is_feature(column)) {
            table->frame.holds_numbers[places[i]] = column->kind == COLUMN_NUMBER;
        }
        if (places[i] < table->frame.width && column->kind != COLUMN_CATEGORY &&
            column->kind != COLUMN_TEXT && column->kind != COLUMN_IGNORED) {
            drove_table_sample_marks(table, places[i]);
        }
    }
    return !has_names || warn_of_new_columns(table, places, error);
}
