#include "formats/table/parse/marks.h"

#define BOTH_MARKS (MARK_POINT | MARK_COMMA)

void drove_table_sample_marks(struct table *table, size_t place)
{
    const struct frame *frame = &table->frame;

    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        const struct record *record = &frame->sample.records[i];
        struct number number;

        if (record_fits(record, frame->width) && !drove_frame_skips(frame, record) &&
            drove_number_read(record->cells[place], &number)) {
            table->marks[place].known |= number.proves;
        }
    }
    table->marks_known |= table->marks[place].known;
}

static bool must_guess(const struct table *table, size_t place)
{
    return table->marks[place].known == 0 &&
           (table->marks_known == 0 || table->marks_known == BOTH_MARKS);
}

unsigned drove_table_mark_of(const struct table *table, size_t place, const struct number *number)
{
    if (number->doubtful == 0) {
        return number->proves;
    }
    if (must_guess(table, place)) {
        return table->frame.sample.separator == ';' ? number->doubtful : MARK_POINT;
    }
    return table->marks[place].known != 0 ? table->marks[place].known : table->marks_known;
}

static bool report_guess(const struct table *table, const struct mark_sighting *sighting,
                         unsigned mark, drove_error *error)
{
    const char separator = table->frame.sample.separator;
    const unsigned doubtful = sighting->number.doubtful;
    char plain[MAX_PLAIN_NUMBER];

    if (doubtful == MARK_COMMA && separator != ',' && separator != ';') {
        return FAIL_AT(error, table->path, sighting->line,
                       "cannot tell whether the comma in \"%s\" is decimal or groups thousands: "
                       "save the file with decimal points and no grouping",
                       sighting->text);
    }
    if (doubtful == (separator == ';' ? MARK_POINT : MARK_COMMA)) {
        const struct cell reading = drove_number_plain(cell_of(sighting->text), mark, plain);

        drove_warn(warnings_of(table),
                   "%s:%zu: \"%s\" is read as %.*s, with a %s; no other number shows the file's "
                   "decimal mark",
                   table->path, sighting->line, sighting->text, SHOW(reading),
                   separator == ';' ? "decimal point" : "comma between thousands");
    }
    return true;
}

bool drove_table_check_marks(struct table *table, const struct mark_sighting *sighting,
                             drove_error *error)
{
    struct marks *marks = &table->marks[sighting->place];
    const struct number *number = &sighting->number;

    marks->proven |= number->proves;
    if (number->doubtful != 0) {
        const unsigned mark = drove_table_mark_of(table, sighting->place, number);
        const bool is_new_guess = must_guess(table, sighting->place) && marks->proven == 0 &&
                                  (marks->doubted & number->doubtful) == 0;

        if (is_new_guess && !report_guess(table, sighting, mark, error)) {
            return false;
        }
        marks->doubted |= number->doubtful;
        marks->assumed |= mark;
    }
    if (marks->assumed != 0 && (marks->assumed | marks->proven | marks->known) == BOTH_MARKS) {
        return FAIL_AT(error, table->path, sighting->line,
                       "\"%s\" leaves it unclear whether the column \"%s\" has decimal points or "
                       "decimal commas: save the file with one kind and no grouping",
                       sighting->text, name_at(&table->names, sighting->place));
    }
    return true;
}
