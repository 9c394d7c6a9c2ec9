/* Finding the columns that an option gives by name or by number. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "formats/table/parse/content.h"

bool drove_table_find_option(struct table *table, const char *option, struct cell text,
                             size_t *place, drove_error *error)
{
    const char *end = text.text + text.length;
    uint64_t position = 0;
    char list[240];

    if (!drove_table_find_column(table, text, place, error)) {
        return false;
    }
    if (*place != NO_PLACE) {
        return true;
    }
    if (text.length > 0 && text.length <= MAX_EXACT_DIGITS &&
        append_digits(text.text, end, &position) == end) {
        *place = position - 1;
        return *place < table->frame.width ||
               FAIL(error, DROVE_BAD_OPTION, "%s %.*s: the columns of %s count from 1 to %zu",
                    option, SHOW(text), table->path, table->frame.width);
    }
    if (table->frame.header == NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "%s %.*s: %s has no header, so give the column's number, from 1 to %zu", option,
                    SHOW(text), table->path, table->frame.width);
    }
    drove_table_list_columns(table, list, sizeof list);
    return FAIL(error, DROVE_BAD_OPTION, "%s: %s has no column \"%.*s\"; it has %s", option,
                table->path, SHOW(text), list);
}

static bool add_place(struct table *table, const char *option, struct cell text,
                      struct places *places, drove_error *error)
{
    size_t place = NO_PLACE;

    if (!drove_table_find_option(table, option, text, &place, error) ||
        !drove_reserve(&places->items, &places->capacity, places->count + 1, sizeof place, error)) {
        return false;
    }
    places->items[places->count++] = place;
    return true;
}

/* A name may have a comma in it, and is then given on its own. */
bool drove_table_find_list(struct table *table, const char *option, const char *text,
                           struct places *places, drove_error *error)
{
    struct cell list = cell_of(text != NULL ? text : "");
    size_t whole = NO_PLACE;

    if (list.length > 0 && !drove_table_find_column(table, list, &whole, error)) {
        return false;
    }
    if (whole != NO_PLACE) {
        return add_place(table, option, list, places, error);
    }
    while (list.length > 0) {
        const struct cell item = take_item(&list);

        if (item.length > 0 && !add_place(table, option, item, places, error)) {
            return false;
        }
    }
    return true;
}
