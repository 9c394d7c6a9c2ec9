/* An update or a warm start reads a table as its model was trained to. This warns of the options
 * that ask for something else. Those that only repeat the first run's pass in silence. */
#include "formats/table/table.h"

static const char *kind_of_run(const struct table *table)
{
    return table->request->growing != NULL ? "in an update" : "with --init";
}

/* NO_PLACE if the schema has no column there. */
static size_t column_at(const struct schema *schema, const size_t *places, size_t place)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        if (places[i] == place) {
            return i;
        }
    }
    return NO_PLACE;
}

struct asked_kind {
    const char *option;
    const char *columns;
    enum column_kind kind;
};

static bool check_kind(struct table *table, const size_t *places, const struct asked_kind *asked,
                       drove_error *error)
{
    const struct schema *schema = table->request->schema;
    struct places named = {0};
    const bool found = drove_table_find_list(table, asked->option, asked->columns, &named, error);

    for (size_t i = 0; found && i < named.count; i++) {
        const size_t column = column_at(schema, places, named.items[i]);

        if (column != NO_PLACE && schema->columns[column].kind != asked->kind) {
            drove_warn(warnings_of(table),
                       "%s has no effect on the column \"%.*s\" %s; it needs a new model",
                       asked->option, SHOW(cell_of(schema->columns[column].name)),
                       kind_of_run(table));
        }
    }
    free(named.items);
    return found;
}

static bool has_crosses_asked(const struct table *table, const size_t *places)
{
    const struct schema *schema = table->request->schema;
    bool has_all = !table->crosses_all || schema->derived.crosses.count > 0;

    for (size_t i = 0; has_all && i < table->crosses.count; i++) {
        const size_t a = column_at(schema, places, table->crosses.items[i].first);
        const size_t b = column_at(schema, places, table->crosses.items[i].second);
        const struct pair cross = {(uint32_t)smaller(a, b), (uint32_t)larger(a, b)};

        has_all = drove_pairs_find(&schema->derived.crosses, cross) != NO_PAIR;
    }
    return has_all;
}

static void check_derived(const struct table *table, const size_t *places)
{
    const struct derived *derived = &table->request->schema->derived;
    const size_t ngrams = table->request->settings->ngrams;

    if (!has_crosses_asked(table, places)) {
        drove_warn(warnings_of(table), "--cross adds no crosses %s; it needs a new model",
                   kind_of_run(table));
    }
    if (ngrams > 0 && derived->vocabulary_count > 0 && derived->vocabularies[0].longest != ngrams) {
        drove_warn(warnings_of(table), "--ngrams has no effect %s, and stays %zu",
                   kind_of_run(table), derived->vocabularies[0].longest);
    }
}

/* Beside old rows that weighed hundreds, these would count for next to nothing. */
static void check_weights(const struct table *table, const size_t *places)
{
    const struct schema *schema = table->request->schema;

    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].kind == COLUMN_WEIGHT && places[i] == NO_PLACE) {
            drove_warn(warnings_of(table),
                       "%s: there is no column \"%.*s\", which held the old rows' weights, so each "
                       "new row weighs 1",
                       table->path, SHOW(cell_of(schema->columns[i].name)));
        }
    }
}

/* With --init these options do nothing, so even a mistake in one is only a warning. */
static bool bear_with(const struct table *table, bool is_sound, drove_error *error)
{
    if (is_sound || !table->request->is_for_warm_start) {
        return is_sound;
    }
    drove_warn(warnings_of(table), "%s", error->message);
    *error = (drove_error){0};
    return true;
}

bool drove_table_warn_of_overruled(struct table *table, const size_t *places, drove_error *error)
{
    const struct read_settings *settings = table->request->settings;
    const struct asked_kind asked[] = {
        {"--drop", settings->drop, COLUMN_IGNORED},
        {"--categorical", settings->categorical, COLUMN_CATEGORY},
        {"--text", settings->text, COLUMN_TEXT},
        {"--weight", settings->weight, COLUMN_WEIGHT},
    };

    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        if (!bear_with(table, check_kind(table, places, &asked[i], error), error)) {
            return false;
        }
    }
    if (!bear_with(table, drove_table_name_crosses(table, error), error)) {
        return false;
    }
    check_derived(table, places);
    if (table->request->growing != NULL) {
        check_weights(table, places);
    }
    return true;
}
