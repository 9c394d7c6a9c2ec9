/* Named columns that the caller holds in memory, in place of a file. */
#ifndef DROVE_FORMATS_COLUMNS_H
#define DROVE_FORMATS_COLUMNS_H

#include "formats/table/parse/cell.h"

#include <drove.h>

/* Room for any double as text. */
#define NUMBER_TEXT_SIZE 32

struct named_columns {
    const drove_column *columns;
    size_t count;
    size_t rows;
};

/* Checks the names, and that each column has one kind of cell. */
bool drove_columns_check(const struct named_columns *given, const char *path, drove_error *error);

/* The cell as a file would have it: empty if it is missing. A number is written to `room`. Fails
 * for text that is not UTF-8. */
bool drove_column_cell(const drove_column *column, size_t row, char room[NUMBER_TEXT_SIZE],
                       struct cell *cell, const char *path, drove_error *error);

#endif
