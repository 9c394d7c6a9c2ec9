/* Reading a table for an update: the model's schema takes in what the table has besides. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_EXTEND_H
#define DROVE_FORMATS_TABLE_SNIFF_EXTEND_H

#include "formats/table/table.h"

/* Reads all rows, and leaves the stream at its start. places[] has where the schema's columns are
 * in the file, and room for as many more as the file has. */
bool drove_table_extend(struct table *table, size_t *places, drove_error *error);

#endif
