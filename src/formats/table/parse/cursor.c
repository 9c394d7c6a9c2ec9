#include "formats/table/parse/cursor.h"

#include "formats/table/parse/content.h"

#include <stdlib.h>

#define TOTALS "total|totals|total:|grand total|sum|"

void drove_cursor_open(struct cursor *cursor, const struct frame *frame, struct stream *stream)
{
    *cursor = (struct cursor){.frame = frame, .path = drove_stream_name(stream)};
    drove_records_open(&cursor->records, (struct lines){.stream = stream}, frame->sample.separator);
}

/* Several words in the first cell, and nothing else: "Source: the 1990 census", "(12 rows)". In a
 * narrow table that may as well be a row with an empty cell. */
static bool is_note(const struct record *record, size_t width)
{
    struct number number;

    if (record->extent > 1 || (width < 3 && record->count >= width)) {
        return false;
    }
    return cell_holds(record->cells[0], ' ') && !drove_number_read(record->cells[0], &number);
}

/* Leaves the next row in `records`, or a count of 0. Notes may only follow the last row. */
static bool advance(struct cursor *cursor, drove_error *error)
{
    const struct frame *frame = cursor->frame;
    const struct record *record = &cursor->records.record;
    struct record note = {0};

    while (drove_records_next(&cursor->records, error)) {
        if (record->count == 0) {
            cursor->footer_line = note.line;
            return true;
        }
        if (record->line < frame->first_line || drove_frame_passes_over(frame, record)) {
            continue;
        }
        if (is_note(record, frame->width)) {
            note = note.line == 0 ? *record : note;
            continue;
        }
        if (note.line != 0) {
            return FAIL_AT(error, cursor->path, note.line,
                           "this row has text in only the first of the table's %zu columns",
                           frame->width);
        }
        if (!record_fits(record, frame->width)) {
            drove_frame_fail_width(frame, record, cursor->path, error);
            return false;
        }
        if (cursor->gap_line == 0 && cursor->records.empty_line >= frame->first_line) {
            cursor->gap_line = cursor->records.empty_line;
        }
        return true;
    }
    return false;
}

/* "Total" starts a row of sums if it is the last row and the only such one. Else it is a value. */
static bool look_past_total(struct cursor *cursor, const struct record **row, drove_error *error)
{
    if (!drove_record_copy(&cursor->total, *row, error) || !advance(cursor, error)) {
        return false;
    }
    cursor->is_ahead = cursor->records.record.count > 0;
    *row = cursor->is_ahead ? &cursor->total : NULL;
    if (!cursor->is_ahead) {
        cursor->footer_line = cursor->total.line;
    }
    return true;
}

bool drove_cursor_next(struct cursor *cursor, const struct record **row, drove_error *error)
{
    const struct record *record = &cursor->records.record;

    if (!cursor->is_ahead && !advance(cursor, error)) {
        return false;
    }
    cursor->is_ahead = false;
    *row = record->count > 0 ? record : NULL;
    if (*row != NULL && cursor->total.cells == NULL && !is_digit(record->first_byte) &&
        drove_cell_is_one_of(record->cells[0], TOTALS)) {
        return look_past_total(cursor, row, error);
    }
    return true;
}

void drove_cursor_close(struct cursor *cursor)
{
    drove_records_close(&cursor->records);
    free(cursor->total.cells);
    *cursor = (struct cursor){0};
}
