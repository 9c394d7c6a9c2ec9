/* The names of a table's columns. One without a name is called by its position from 1, and one
 * that repeats a name gets its position added: "age (7)". */
#include "formats/table/table.h"

#include "base/memory.h"

#include <stdio.h>

#define SEVERAL_COLUMNS (NO_NAME - 1)

/* Room for " (1000000)". */
#define SUFFIX_BYTES 16

static bool add_with_position(struct names *names, struct cell name, drove_error *error)
{
    const size_t position = names->count + 1;
    char *text = NULL;
    size_t capacity = 0;
    size_t length = name.length;

    /* The file may have that name too, so go on until it is new. */
    do {
        if (!drove_reserve(&text, &capacity, length + SUFFIX_BYTES, 1, error)) {
            free(text);
            return false;
        }
        memcpy(text, name.text, name.length);
        length +=
            (size_t)snprintf(text + length, SUFFIX_BYTES, length == 0 ? "%zu" : " (%zu)", position);
    } while (drove_names_find(names, text, length) != NO_NAME);

    const bool added = drove_names_add(names, text, length, error) != NO_NAME;

    free(text);
    return added;
}

bool drove_table_name_columns(struct table *table, drove_error *error)
{
    bool has_warned = false;

    for (size_t place = 0; place < table->frame.width; place++) {
        const struct cell name = drove_frame_name(&table->frame, place);
        const bool repeats = drove_names_find(&table->names, name.text, name.length) != NO_NAME;

        if (repeats || name.length == 0
                ? !add_with_position(&table->names, name, error)
                : drove_names_add(&table->names, name.text, name.length, error) == NO_NAME) {
            return false;
        }

        const struct cell given = cell_of(name_at(&table->names, place));
        uint32_t *slot = drove_folded_slot(&table->folded, given, error);

        if (slot == NULL) {
            return false;
        }
        *slot = *slot == NO_NAME ? (uint32_t)place : SEVERAL_COLUMNS;
        if (repeats && !has_warned) {
            drove_warn(warnings_of(table),
                       "%s: the header has \"%.*s\" twice; the later column is called \"%.*s\"",
                       table->path, SHOW(name), SHOW(given));
            has_warned = true;
        }
    }
    return true;
}

bool drove_table_find_column(struct table *table, struct cell name, size_t *place,
                             drove_error *error)
{
    uint32_t found = drove_names_find(&table->names, name.text, name.length);

    if (found == NO_NAME && !drove_folded_find(&table->folded, name, &found, error)) {
        return false;
    }
    *place = found < SEVERAL_COLUMNS ? found : NO_PLACE;
    return true;
}

void drove_table_list_columns(const struct table *table, char *list, size_t size)
{
    size_t used = 0;

    for (size_t place = 0; place < table->names.count; place++) {
        const struct cell name = cell_of(name_at(&table->names, place));

        if (used + (size_t)drove_cell_shown_length(name) + 2 * sizeof ", ..." > size) {
            snprintf(list + used, size - used, ", ...");
            return;
        }
        used +=
            (size_t)snprintf(list + used, size - used, "%s%.*s", place > 0 ? ", " : "", SHOW(name));
    }
}
