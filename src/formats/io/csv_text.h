/* Users' text in CSV that a spreadsheet may open. */
#ifndef DROVE_FORMATS_IO_CSV_TEXT_H
#define DROVE_FORMATS_IO_CSV_TEXT_H

#include <stdio.h>

/* Writes one field, in quotes where it needs them. If a spreadsheet would run it as a formula, an
 * apostrophe goes before it. */
void drove_write_csv_text(FILE *file, const char *text, size_t length);

#endif
