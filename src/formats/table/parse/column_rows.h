/* A table whose rows come from a caller's named columns. Nothing has to be guessed about its frame,
 * and every row is data. A row's line is its number, from 1. */
#ifndef DROVE_FORMATS_TABLE_PARSE_COLUMN_ROWS_H
#define DROVE_FORMATS_TABLE_PARSE_COLUMN_ROWS_H

#include "formats/table/parse/rows.h"

/* Sets the table's frame and plan. */
bool drove_table_frame_columns(struct table *table, drove_error *error);

/* As drove_table_read_rows, on one worker. */
bool drove_table_read_column_rows(const struct table *table, const struct row_visitor *visitor,
                                  void *context, drove_error *error);

#endif
