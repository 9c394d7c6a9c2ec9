/* Which pairs of a table's columns --cross names. */
#include "formats/table/table.h"

/* A name may have a colon in it, so the first colon that follows a whole name parts the two. */
static bool find_colon(struct table *table, struct cell item, size_t *colon, drove_error *error)
{
    size_t place = NO_PLACE;

    *colon = item.length;
    for (size_t at = 0; at < item.length && place == NO_PLACE; at++) {
        if (item.text[at] != ':') {
            continue;
        }
        if (!drove_table_find_column(table, drove_cell_trim((struct cell){item.text, at}), &place,
                                     error)) {
            return false;
        }
        *colon = place != NO_PLACE ? at : smaller(*colon, at);
    }
    return *colon < item.length ||
           FAIL(error, DROVE_BAD_OPTION, "--cross %.*s: give two columns as A:B, or all",
                SHOW(item));
}

static bool add_cross(struct pairs *crosses, size_t a, size_t b, drove_error *error)
{
    const struct pair columns = {(uint32_t)smaller(a, b), (uint32_t)larger(a, b)};

    return drove_pairs_add(crosses, columns, error) != NO_PAIR &&
           (crosses->count <= MAX_CROSSES ||
            FAIL(error, DROVE_BAD_OPTION,
                 "--cross: more than %d pairs of columns, which is the limit", MAX_CROSSES));
}

static bool add_named_cross(struct table *table, struct cell item, drove_error *error)
{
    size_t colon = 0;
    size_t a = 0;
    size_t b = 0;

    if (!find_colon(table, item, &colon, error) ||
        !drove_table_find_option(table, "--cross", drove_cell_trim((struct cell){item.text, colon}),
                                 &a, error) ||
        !drove_table_find_option(table, "--cross", drove_cell_trim(cell_from(item, colon + 1)), &b,
                                 error)) {
        return false;
    }
    return a != b ? add_cross(&table->crosses, a, b, error)
                  : FAIL(error, DROVE_BAD_OPTION,
                         "--cross %.*s: a column cannot be crossed with itself", SHOW(item));
}

bool drove_table_name_crosses(struct table *table, drove_error *error)
{
    const char *option = table->request->settings->cross;
    struct cell list = cell_of(option != NULL ? option : "");

    while (list.length > 0) {
        const struct cell item = take_item(&list);

        if (drove_cell_is_one_of(item, "all|")) {
            table->crosses_all = true;
        } else if (item.length > 0 && !add_named_cross(table, item, error)) {
            return false;
        }
    }
    return true;
}

static bool is_category(const struct schema *schema, size_t column)
{
    return schema->columns[column].kind == COLUMN_CATEGORY;
}

static bool cross_all(struct schema *schema, drove_error *error)
{
    for (size_t a = 0; a < schema->column_count; a++) {
        for (size_t b = a + 1; is_category(schema, a) && b < schema->column_count; b++) {
            if (is_category(schema, b) && !add_cross(&schema->derived.crosses, a, b, error)) {
                return false;
            }
        }
    }
    return schema->derived.crosses.count > 0 ||
           FAIL(error, DROVE_BAD_OPTION,
                "--cross all needs two columns of categories; --categorical names more");
}

bool drove_table_add_crosses(const struct table *table, struct schema *schema, drove_error *error)
{
    if (table->crosses_all) {
        return cross_all(schema, error);
    }
    for (size_t i = 0; i < table->crosses.count; i++) {
        const struct pair cross = table->crosses.items[i];
        const size_t doubtful = is_category(schema, cross.first) ? cross.second : cross.first;

        if (!is_category(schema, doubtful)) {
            return FAIL_AT(error, table->path, 0, "--cross: the column \"%s\" is empty",
                           schema->columns[doubtful].name);
        }
    }
    return drove_pairs_copy(&schema->derived.crosses, &table->crosses, error);
}
