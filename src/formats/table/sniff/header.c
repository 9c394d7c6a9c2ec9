/* The names of a table's columns. One without a name is called by its position from 1, and one
 * that repeats a name is numbered among its namesakes: "age (2)". */
#include "formats/table/table.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>

#define SEVERAL_COLUMNS (NO_NAME - 1)

/* Room for " (1000000)". */
#define SUFFIX_BYTES 16

static bool add_numbered(struct names *names, struct cell name, size_t number, drove_error *error)
{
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
            (size_t)snprintf(text + length, SUFFIX_BYTES, length == 0 ? "%zu" : " (%zu)", number);
    } while (drove_names_find(names, text, length) != NO_NAME);

    const bool added = drove_names_add(names, text, length, error) != NO_NAME;

    free(text);
    return added;
}

/* `repeats` counts, for each column, the later ones that had its name. */
static bool name_column(struct table *table, size_t place, uint32_t *repeats, drove_error *error)
{
    struct names *names = &table->names;
    const struct cell name = drove_frame_name(&table->frame, place);
    const uint32_t namesake = drove_names_find(names, name.text, name.length);

    if (name.length == 0) {
        return add_numbered(names, name, place + 1, error);
    }
    if (namesake == NO_NAME) {
        return drove_names_add(names, name.text, name.length, error) != NO_NAME;
    }
    return add_numbered(names, name, ++repeats[namesake] + 1, error);
}

static bool index_column(struct table *table, size_t place, drove_error *error)
{
    uint32_t *slot =
        drove_folded_slot(&table->folded, cell_of(name_at(&table->names, place)), error);

    if (slot != NULL) {
        *slot = *slot == NO_NAME ? (uint32_t)place : SEVERAL_COLUMNS;
    }
    return slot != NULL;
}

bool drove_table_name_columns(struct table *table, drove_error *error)
{
    uint32_t *repeats = drove_allocate(table->frame.width, sizeof *repeats, error);
    bool done = repeats != NULL;

    for (size_t place = 0; done && place < table->frame.width; place++) {
        done = name_column(table, place, repeats, error) && index_column(table, place, error);
    }
    for (size_t place = 0; done && place < table->frame.width; place++) {
        const struct cell name = cell_of(name_at(&table->names, place));

        if (repeats[place] > 0) {
            drove_warn(warnings_of(table),
                       "%s: the header repeats \"%.*s\"; the second is called \"%.*s (2)\"",
                       table->path, SHOW(name), SHOW(name));
            break;
        }
    }
    free(repeats);
    return done;
}

/* Whether name_column can have made `name` of the cell. */
static bool is_named_after(const char *name, struct cell cell)
{
    if (cell.length == 0) {
        return isdigit((unsigned char)name[0]);
    }
    if (strlen(name) < cell.length || memcmp(name, cell.text, cell.length) != 0) {
        return false;
    }
    return name[cell.length] == '\0' || strncmp(name + cell.length, " (", 2) == 0;
}

bool drove_table_is_framed_as(const struct table *table, const struct schema *schema)
{
    const struct frame *frame = &table->frame;
    bool matches =
        schema->has_header == (frame->header != NULL) && frame->width == schema->column_count;

    for (size_t place = 0; matches && place < frame->width; place++) {
        matches = is_named_after(schema->columns[place].name, drove_frame_name(frame, place));
    }
    return matches;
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
