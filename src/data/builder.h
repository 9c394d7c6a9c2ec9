/* Rows that grow as a file is read. The reader makes room, writes into the arrays and advances
 * `rows.count`. Start from the layout and the four fields after it, all else 0. */
#ifndef DROVE_DATA_BUILDER_H
#define DROVE_DATA_BUILDER_H

#include "data/dataset.h"

struct row_builder {
    struct rows rows;
    size_t width; /* of dense and byte rows */
    bool has_targets;
    bool has_weights;
    bool has_difficulties;

    size_t row_capacity;
    size_t entry_capacity;
};

/* Room for `rows` rows in all and, if they are sparse, `entries` entries in all; starts[0] is then
 * set. Refuses more than MAX_ROWS, and what would not fit in memory. */
bool drove_builder_reserve(struct row_builder *builder, size_t rows, size_t entries,
                           drove_error *error);

/* Has the system provide the memory of one of `parts` parts of the room. Workers that fill the rows
 * side by side would otherwise all wait for the same huge page, one page after another. Any thread
 * may call it, even while others write rows. */
void drove_builder_populate(const struct row_builder *builder, size_t part, size_t parts);

/* Moves the rows out. Spare room stays with them: it is untouched, and so takes no memory.
 * To abandon the rows instead, call drove_rows_free. */
void drove_builder_finish(struct row_builder *builder, struct rows *rows);

#endif
