/* Extending a model's schema by what a table has besides: categories, classes and columns. The
 * model's own columns stay what they are, and whatever is new follows what is old. */
#include "formats/table/sniff/extend.h"

#include "base/memory.h"
#include "formats/table/parse/categories.h"
#include "formats/table/sniff/first_pass.h"

struct extender {
    struct table *table;
    struct schema *schema;
    size_t old_columns;
    size_t *places;         /* [old_columns + width]: of the schema's columns in the file */
    enum role *roles;       /* [width] */
    bool *is_known;         /* [width] */
    struct survey *surveys; /* [width] */
    drove_error *error;
};

static void give_known_roles(struct extender *extender)
{
    const struct schema *schema = extender->schema;

    for (size_t i = 0; i < schema->column_count; i++) {
        const enum column_kind kind = schema->columns[i].kind;
        const size_t place = extender->places[i];

        if (place < extender->table->frame.width) {
            extender->is_known[place] = true;
            extender->roles[place] = kind == COLUMN_CATEGORY ? ROLE_CATEGORICAL
                                     : kind == COLUMN_LABEL  ? ROLE_LABEL
                                                             : ROLE_DROPPED;
        }
    }
}

/* An option can speak only for a new column. */
static bool give_new_role(struct extender *extender, const char *option, const char *list,
                          enum role role)
{
    struct places named = {0};
    const bool found =
        drove_table_find_list(extender->table, option, list, &named, extender->error);

    for (size_t i = 0; found && i < named.count; i++) {
        if (!extender->is_known[named.items[i]]) {
            extender->roles[named.items[i]] = role;
        }
    }
    free(named.items);
    return found;
}

static bool survey(struct extender *extender)
{
    struct table *table = extender->table;
    const struct read_settings *settings = table->request->settings;

    give_known_roles(extender);
    if (!give_new_role(extender, "--categorical", settings->categorical, ROLE_CATEGORICAL) ||
        !give_new_role(extender, "--drop", settings->drop, ROLE_DROPPED) ||
        !give_new_role(extender, "--weight", settings->weight, ROLE_WEIGHT)) {
        return false;
    }

    for (size_t place = 0; place < table->frame.width; place++) {
        const enum role role = extender->roles[place];
        struct survey *survey = &extender->surveys[place];

        survey->is_declared = role == ROLE_CATEGORICAL;
        survey->lists_numbers = role == ROLE_CATEGORICAL || role == ROLE_FREE ||
                                (role == ROLE_LABEL && extender->schema->task == TASK_CLASSIFY);
    }
    return drove_table_survey(table, extender->roles, extender->surveys, extender->error);
}

/* Adds the survey's values that are no spelling of any of the names. */
static bool add_values(const struct extender *extender, size_t place, struct names *names,
                       bool are_labels)
{
    const struct survey *survey = &extender->surveys[place];
    struct category_index index = {names, extender->schema->case_rule, .holds_labels = are_labels};
    struct key_buffer key = {0};
    bool done = (!survey->overflowed || FAIL_AT(extender->error, extender->table->path, 0,
                                                "the column \"%s\" has too many different values",
                                                name_at(&extender->table->names, place))) &&
                drove_categories_index(&index, extender->error);

    for (size_t i = 0; done && i < survey->values.count; i++) {
        struct cell value = cell_of(name_at(&survey->values, i));
        uint32_t similar = NO_NAME;
        char plain[MAX_PLAIN_NUMBER];
        struct number number;

        if (are_labels && drove_number_read(value, &number)) {
            value = drove_number_plain(value, number.proves, plain);
        }
        done = drove_categories_find_similar(&index, value, &key, &similar, extender->error);
        if (done && similar == NO_NAME &&
            (are_labels || survey->tallies[i].content != CONTENT_MISSING)) {
            done = drove_names_add(names, value.text, value.length, extender->error) != NO_NAME;
        }
    }
    drove_folded_free(&index.folded);
    free(key.text);
    return done;
}

static enum column_kind kind_of_new_column(const struct extender *extender, size_t place)
{
    const struct table *table = extender->table;
    const enum role role = extender->roles[place];

    if (role == ROLE_DROPPED || role == ROLE_WEIGHT) {
        return role == ROLE_WEIGHT ? COLUMN_WEIGHT : COLUMN_IGNORED;
    }

    const enum finding finding =
        drove_survey_finding(&extender->surveys[place], drove_frame_name(&table->frame, place));
    const bool is_learnt = finding == FOUND_NUMBERS || finding == FOUND_CATEGORIES;

    drove_warn(warnings_of(table), "%s: the column \"%s\" is new, and is %s", table->path,
               name_at(&table->names, place),
               is_learnt ? "needed from now on (--drop leaves it out)"
                         : "left out: it holds neither plain numbers nor categories");
    if (!is_learnt) {
        return COLUMN_IGNORED;
    }
    return finding == FOUND_NUMBERS ? COLUMN_NUMBER : COLUMN_CATEGORY;
}

/* A schema has one column of weights, under whichever name it first had. */
static bool rebinds_weight(struct extender *extender, size_t place)
{
    for (size_t i = 0; i < extender->old_columns; i++) {
        if (extender->schema->columns[i].kind == COLUMN_WEIGHT) {
            extender->places[i] = place;
            return true;
        }
    }
    return false;
}

static bool add_column(struct extender *extender, size_t place)
{
    struct schema *schema = extender->schema;
    const enum column_kind kind = kind_of_new_column(extender, place);
    const char *name = name_at(&extender->table->names, place);
    size_t capacity = schema->column_count;

    if (kind == COLUMN_WEIGHT && rebinds_weight(extender, place)) {
        return true;
    }
    if (!drove_reserve(&schema->columns, &capacity, capacity + 1, sizeof *schema->columns,
                       extender->error)) {
        return false;
    }

    struct column *column = &schema->columns[schema->column_count];

    *column = (struct column){.kind = kind};
    if (kind == COLUMN_NUMBER) {
        column->offset = drove_range_offset(&extender->surveys[place].range);
        extender->table->marks[place].known = extender->surveys[place].marks_proven;
    }
    extender->places[schema->column_count++] = place;
    column->name = drove_copy_text(name, strlen(name), extender->error);
    return column->name != NULL;
}

static bool extend_columns(struct extender *extender)
{
    struct schema *schema = extender->schema;
    const size_t width = extender->table->frame.width;
    bool done = true;

    for (size_t place = 0; done && place < width; place++) {
        done = extender->is_known[place] || add_column(extender, place);
    }
    for (size_t i = 0; done && i < schema->column_count; i++) {
        struct column *column = &schema->columns[i];

        if (column->kind == COLUMN_CATEGORY) {
            done = add_values(extender, extender->places[i], &column->categories, false);
        } else if (column->kind == COLUMN_LABEL && schema->task == TASK_CLASSIFY) {
            done = add_values(extender, extender->places[i], &schema->classes, true);
        }
    }
    return done;
}

/* Crossed categories name their two features by number, and so follow them. */
static bool renumber_crossed(struct pairs *crossed, const uint32_t *numbers, drove_error *error)
{
    struct pairs old = *crossed;
    bool done = true;

    *crossed = (struct pairs){0};
    for (size_t i = 0; done && i < old.count; i++) {
        const struct pair pair = {numbers[old.items[i].first], numbers[old.items[i].second]};

        done = drove_pairs_add(crossed, pair, error) != NO_PAIR;
    }
    drove_pairs_free(&old);
    return done;
}

/* `old_plain` features were the old columns' own. From the last column back, each ends where the
 * next began. */
static bool renumber(const struct extender *extender, size_t old_plain)
{
    struct schema *schema = extender->schema;
    uint32_t *numbers = drove_allocate(old_plain, sizeof *numbers, extender->error);
    size_t end = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        end += features_in_column(&schema->columns[i]);
    }
    schema->features = end + drove_derived_count(&schema->derived);

    for (size_t i = schema->column_count; numbers != NULL && i-- > 0;) {
        struct column *column = &schema->columns[i];

        if (column->kind != COLUMN_NUMBER && column->kind != COLUMN_CATEGORY) {
            continue;
        }
        end -= features_in_column(column);
        for (; i < extender->old_columns && old_plain > column->first_feature; old_plain--) {
            numbers[old_plain - 1] = (uint32_t)(end + old_plain - 1 - column->first_feature);
        }
        column->first_feature = end;
    }

    const bool done =
        numbers != NULL && renumber_crossed(&schema->derived.crossed, numbers, extender->error);

    free(numbers);
    return done && (schema->features <= MAX_WIDTH ||
                    FAIL_AT(extender->error, extender->table->path, 0,
                            "more than %zu features, which is the limit", MAX_WIDTH));
}

bool drove_table_extend(struct table *table, size_t *places, drove_error *error)
{
    struct schema *schema = table->request->growing;
    const size_t width = table->frame.width;
    const size_t old_plain = plain_features(schema);
    struct extender extender = {
        .table = table,
        .schema = schema,
        .old_columns = schema->column_count,
        .places = places,
        .roles = drove_allocate(width, sizeof *extender.roles, error),
        .is_known = drove_allocate(width, sizeof *extender.is_known, error),
        .surveys = drove_allocate(width, sizeof *extender.surveys, error),
        .error = error,
    };
    const bool done = extender.roles != NULL && extender.is_known != NULL &&
                      extender.surveys != NULL && survey(&extender) && extend_columns(&extender) &&
                      renumber(&extender, old_plain);

    for (size_t place = 0; extender.surveys != NULL && place < width; place++) {
        drove_survey_free(&extender.surveys[place]);
    }
    free(extender.surveys);
    free(extender.is_known);
    free(extender.roles);
    return done;
}
