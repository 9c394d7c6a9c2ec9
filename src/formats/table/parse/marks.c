/* Is 1,234 about one, or about a thousand? The column's other numbers decide, then those of the
 * other columns, and last the separator: spreadsheets that write decimal commas separate cells by
 * semicolons. */
#include "formats/table/table.h"

#define BOTH_MARKS (MARK_POINT | MARK_COMMA)

void drove_table_sample_marks(struct table *table, size_t place)
{
    const struct frame *frame = &table->frame;

    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        const struct record *record = &frame->sample.records[i];
        struct number number;

        if (record_fits(record, frame->width) && !drove_frame_passes_over(frame, record) &&
            drove_number_read(record->cells[place], &number)) {
            table->marks[place].proven |= number.proves;
        }
    }
    table->marks_proven |= table->marks[place].proven;
}

static bool guess_from_separator(struct table *table, const struct record *row, size_t place,
                                 unsigned char doubtful, drove_error *error)
{
    const char separator = table->frame.sample.separator;
    const struct cell cell = row->cells[place];
    unsigned char *assumed = &table->marks[place].assumed;
    char plain[MAX_PLAIN_NUMBER];

    if (doubtful == MARK_COMMA && separator != ',' && separator != ';') {
        return FAIL_AT(error, table->path, row->line,
                       "cannot tell whether the comma in \"%.*s\" is decimal or groups thousands: "
                       "save the file with decimal points and no grouping",
                       SHOW(cell));
    }

    *assumed = separator == ';' ? doubtful : MARK_POINT;
    if (doubtful == (separator == ';' ? MARK_POINT : MARK_COMMA)) {
        const struct cell reading = drove_number_plain(cell, *assumed, plain);

        drove_warn(warnings_of(table),
                   "%s:%zu: \"%.*s\" is read as %.*s, with a %s; no other number shows the file's "
                   "decimal mark",
                   table->path, row->line, SHOW(cell), SHOW(reading),
                   separator == ';' ? "decimal point" : "comma between thousands");
    }
    return true;
}

bool drove_table_settle_mark(struct table *table, const struct record *row, size_t place,
                             const struct number *number, unsigned *mark, drove_error *error)
{
    struct marks *marks = &table->marks[place];

    marks->proven |= number->proves;
    if (number->doubtful != 0 && marks->assumed == 0) {
        marks->assumed = marks->proven != 0 ? marks->proven : table->marks_proven;
        if (marks->proven == 0 && (marks->assumed == 0 || marks->assumed == BOTH_MARKS) &&
            !guess_from_separator(table, row, place, number->doubtful, error)) {
            return false;
        }
    }
    if (marks->assumed != 0 && (marks->assumed | marks->proven) == BOTH_MARKS) {
        return FAIL_AT(error, table->path, row->line,
                       "\"%.*s\" leaves it unclear whether the column \"%s\" has decimal points or "
                       "decimal commas: save the file with one kind and no grouping",
                       SHOW(row->cells[place]), name_at(&table->names, place));
    }
    *mark = number->proves != 0 ? number->proves : marks->assumed;
    return true;
}
