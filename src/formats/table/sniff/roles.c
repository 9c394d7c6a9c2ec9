/* What --label, --weight, --drop, --text and the like make of a table's columns. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/table/parse/content.h"

/* In order of preference. Where no label is needed, "y" is more likely a coordinate. */
static const char *const label_names[] = {"label", "target", "class", "y"};

static const char *const role_options[] = {
    [ROLE_CATEGORICAL] = "--categorical",
    [ROLE_CROSSED] = "--cross",
    [ROLE_TEXT] = "--text",
    [ROLE_DROPPED] = "--drop",
    [ROLE_WEIGHT] = "--weight",
    [ROLE_DIFFICULTY] = "--difficulty",
    [ROLE_LABEL] = "--label",
};

bool drove_table_expect_names(const struct read_settings *settings, const struct schema *schema,
                              struct header_hints *hints, drove_error *error)
{
    const char *const lists[] = {settings->label, settings->weight,      settings->difficulty,
                                 settings->drop,  settings->categorical, settings->text};
    const bool has_names = schema != NULL && schema->has_header;
    bool done = true;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct cell list = cell_of(lists[i] != NULL ? lists[i] : "");

        while (done && list.length > 0) {
            done = drove_hints_add(hints, take_item(&list), error);
        }
    }
    for (size_t i = 0; done && schema == NULL && i < COUNT_OF(label_names); i++) {
        done = drove_hints_add(hints, cell_of(label_names[i]), error);
    }
    for (size_t i = 0; done && has_names && i < schema->column_count; i++) {
        done = drove_hints_add(hints, cell_of(schema->columns[i].name), error);
    }
    hints->by_shape = schema == NULL || has_names;
    return done;
}

static bool give_role(const struct table *table, enum role *roles, enum role role, size_t place,
                      drove_error *error)
{
    if (roles[place] != ROLE_FREE && roles[place] != role) {
        return FAIL(error, DROVE_BAD_OPTION, "%s and %s both name the column \"%s\"",
                    role_options[roles[place]], role_options[role], name_at(&table->names, place));
    }
    roles[place] = role;
    return true;
}

/* `text` is NULL for an option that was not given. */
static bool assign(struct table *table, enum role *roles, enum role role, const char *text,
                   drove_error *error)
{
    size_t place = 0;

    return text == NULL ||
           (drove_table_find_option(table, role_options[role], drove_cell_trim(cell_of(text)),
                                    &place, error) &&
            give_role(table, roles, role, place, error));
}

static bool assign_list(struct table *table, enum role *roles, enum role role, const char *text,
                        drove_error *error)
{
    struct places places = {0};
    bool done = drove_table_find_list(table, role_options[role], text, &places, error);

    for (size_t i = 0; done && i < places.count; i++) {
        done = give_role(table, roles, role, places.items[i], error);
    }
    free(places.items);
    return done;
}

static bool assign_crossed(struct table *table, enum role *roles, drove_error *error)
{
    bool done = drove_table_name_crosses(table, error);

    for (size_t i = 0; done && i < 2 * table->crosses.count; i++) {
        const struct pair cross = table->crosses.items[i / 2];
        const size_t place = i % 2 == 0 ? cross.first : cross.second;

        done =
            roles[place] == ROLE_CATEGORICAL || give_role(table, roles, ROLE_CROSSED, place, error);
    }
    return done;
}

static bool is_empty_in_sample(const struct frame *frame, size_t place)
{
    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        const struct record *record = &frame->sample.records[i];

        if (!drove_is_missing(cell_at(record, place)) && !drove_frame_skips(frame, record)) {
            return false;
        }
    }
    return frame->first_record < frame->sample.count;
}

/* The last column that has no role, and has values if any such has. */
static size_t find_last_column(const struct table *table, const enum role *roles)
{
    size_t last = NO_PLACE;

    for (size_t place = table->frame.width; place-- > 0;) {
        if (roles[place] == ROLE_FREE && !is_empty_in_sample(&table->frame, place)) {
            return place;
        }
        last = roles[place] == ROLE_FREE && last == NO_PLACE ? place : last;
    }
    return last;
}

static bool choose_label(struct table *table, enum role *roles, drove_error *error)
{
    const bool is_needed = table->request->settings->task != TASK_NONE;
    size_t place = NO_PLACE;

    /* A file holds what it holds, but a caller hands over only the columns that are meant. */
    if (!is_needed && table->request->columns != NULL) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(label_names) - !is_needed; i++) {
        if (!drove_table_find_column(table, cell_of(label_names[i]), &place, error)) {
            return false;
        }
        if (place != NO_PLACE && roles[place] == ROLE_FREE) {
            roles[place] = ROLE_LABEL;
            return true;
        }
    }
    if (!is_needed) {
        return true;
    }

    place = find_last_column(table, roles);
    if (place == NO_PLACE) {
        return FAIL(error, DROVE_BAD_OPTION, "the options leave no column of %s to be the label",
                    table->path);
    }
    roles[place] = ROLE_LABEL;
    if (table->frame.header != NULL) {
        drove_warn(warnings_of(table), "%s: \"%s\" is taken as the label; --label names another",
                   table->path, name_at(&table->names, place));
    } else {
        drove_warn(warnings_of(table),
                   "%s: there is no header, and column %zu is taken as the label; --label names "
                   "another",
                   table->path, place + 1);
    }
    return true;
}

bool drove_table_assign_roles(struct table *table, enum role *roles, drove_error *error)
{
    const struct read_settings *settings = table->request->settings;

    if (!assign_list(table, roles, ROLE_DROPPED, settings->drop, error) ||
        !assign_list(table, roles, ROLE_CATEGORICAL, settings->categorical, error) ||
        !assign_list(table, roles, ROLE_TEXT, settings->text, error) ||
        !assign_crossed(table, roles, error) ||
        !assign(table, roles, ROLE_WEIGHT, settings->weight, error) ||
        !assign(table, roles, ROLE_DIFFICULTY, settings->difficulty, error)) {
        return false;
    }
    if (settings->label == NULL) {
        return choose_label(table, roles, error);
    }
    return assign(table, roles, ROLE_LABEL, settings->label, error);
}
