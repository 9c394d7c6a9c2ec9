/* Two kinds of line can be judged only by what follows them, which may be in another block. A note
 * is an error unless it is below the last row. "Total" starts a row of sums if it is the last row
 * and the only such one, and is otherwise a value. Workers settle both within a block, and the
 * leader between blocks. */
#include "formats/table/parse/rows.h"

#include "base/memory.h"
#include "formats/table/parse/column_rows.h"
#include "formats/table/parse/content.h"

/* What a stretch of the table holds besides its rows: one block, or all blocks so far. */
struct stretch {
    size_t last_row_line;
    size_t note_line;    /* the first, with no row below it yet */
    struct record total; /* a copy of the last row, if it starts with "Total"; not yet taken */
    bool has_taken_total;
    size_t empty_line;
    size_t comment_line;
    size_t comments;
    char padding[CACHE_LINE];
};

struct row_reading {
    const struct table *table;
    const struct row_visitor *visitor;
    void *context;
    struct stretch *blocks; /* [workers] */
    struct stretch so_far;
};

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

static bool check_no_note_above(const struct table *table, const struct stretch *stretch,
                                drove_error *error)
{
    return stretch->note_line == 0 ||
           FAIL_AT(error, table->path, stretch->note_line,
                   "this row has text in only the first of the table's %zu columns",
                   table->frame.width);
}

/* The held "Total" turns out to be a row like any other. */
static bool take_total(const struct row_reading *reading, size_t worker, struct stretch *stretch,
                       drove_error *error)
{
    const bool taken = reading->visitor->take(reading->context, worker, &stretch->total, error);

    free(stretch->total.cells);
    stretch->total = (struct record){0};
    stretch->has_taken_total = true;
    return taken;
}

static bool read_record(const struct row_reading *reading, size_t worker,
                        const struct record *record, drove_error *error)
{
    const struct table *table = reading->table;
    const struct frame *frame = &table->frame;
    struct stretch *block = &reading->blocks[worker];

    if (record->line < frame->first_line) {
        return true;
    }
    if (drove_frame_skips(frame, record)) {
        if (drove_frame_skips_as_comment(frame, record) && block->comments++ == 0) {
            block->comment_line = record->line;
        }
        return true;
    }
    if (is_note(record, frame->width)) {
        block->note_line = block->note_line != 0 ? block->note_line : record->line;
        return true;
    }

    block->last_row_line = record->line;
    if (!check_no_note_above(table, block, error) ||
        (block->total.cells != NULL && !take_total(reading, worker, block, error))) {
        return false;
    }
    if (!record_fits(record, frame->width)) {
        drove_frame_fail_width(frame, record, table->path, error);
        return false;
    }
    if (names_totals(record->cells[0])) {
        return drove_record_copy(&block->total, record, error);
    }
    return reading->visitor->take(reading->context, worker, record, error);
}

static bool parse_block(void *context, size_t worker, const struct text_block *text,
                        drove_error *error)
{
    const struct row_reading *reading = context;
    const struct table *table = reading->table;
    struct stretch *block = &reading->blocks[worker];
    struct records records;
    bool done = true;

    *block = (struct stretch){0};
    drove_records_open(&records, table->path, table->frame.sample.separator,
                       (struct cell){text->text, text->length}, text->first_line);
    records.first_noted_line = table->frame.first_line;
    do {
        done = drove_records_next(&records, error) &&
               (records.record.count == 0 || read_record(reading, worker, &records.record, error));
    } while (done && records.record.count > 0);

    block->empty_line = records.empty_line;
    drove_records_close(&records);
    return done;
}

/* The leader reads the row as a block of its own. */
static bool take_total_between_blocks(struct row_reading *reading, const struct text_block *text,
                                      drove_error *error)
{
    const struct row_visitor *visitor = reading->visitor;
    const size_t spare = reading->table->plan.workers;
    drove_error fault = {0};
    const bool taken = take_total(reading, spare, &reading->so_far, &fault);

    if (!visitor->place(reading->context, spare, text, error)) {
        return false;
    }
    if (!taken) {
        *error = fault;
        return false;
    }
    if (visitor->store != NULL) {
        visitor->store(reading->context, spare);
    }
    return true;
}

static size_t first_of(size_t earlier_line, size_t later_line)
{
    return earlier_line != 0 ? earlier_line : later_line;
}

static void extend(struct stretch *so_far, struct stretch *block)
{
    if (block->total.cells != NULL) {
        so_far->total = block->total;
        block->total = (struct record){0};
    }
    so_far->last_row_line = larger(so_far->last_row_line, block->last_row_line);
    so_far->has_taken_total |= block->has_taken_total;
    so_far->note_line = first_of(so_far->note_line, block->note_line);
    so_far->empty_line = first_of(so_far->empty_line, block->empty_line);
    so_far->comment_line = first_of(so_far->comment_line, block->comment_line);
    so_far->comments += block->comments;
}

static bool place_block(void *context, size_t worker, const struct text_block *text,
                        drove_error *error)
{
    struct row_reading *reading = context;
    struct stretch *so_far = &reading->so_far;
    struct stretch *block = &reading->blocks[worker];

    if (block->last_row_line != 0 &&
        (!check_no_note_above(reading->table, so_far, error) ||
         (so_far->total.cells != NULL && !take_total_between_blocks(reading, text, error)))) {
        return false;
    }
    extend(so_far, block);
    if (!reading->visitor->place(reading->context, worker, text, error)) {
        return false;
    }

    const bool ends_table = text->is_last && !text->is_faulty;

    return !ends_table || so_far->total.cells == NULL || !so_far->has_taken_total ||
           take_total_between_blocks(reading, text, error);
}

static void store_block(void *context, size_t worker)
{
    const struct row_reading *reading = context;

    reading->visitor->store(reading->context, worker);
}

static bool end_batch(void *context, drove_error *error)
{
    const struct row_reading *reading = context;

    return reading->visitor->end_batch(reading->context, error);
}

static size_t whole_records(const void *context, const char *text, size_t length, bool continues)
{
    const struct row_reading *reading = context;

    return drove_whole_records((struct cell){text, length}, reading->table->frame.sample.separator,
                               continues);
}

static bool read_file_rows(const struct table *table, const struct row_visitor *visitor,
                           void *context, struct skipped_lines *skipped, drove_error *error)
{
    const struct text_parser parser = {
        .whole_records = whole_records,
        .longest_record = MAX_RECORD_BYTES,
        .parse = parse_block,
        .place = place_block,
        .store = visitor->store != NULL ? store_block : NULL,
        .end_batch = visitor->end_batch != NULL ? end_batch : NULL,
    };
    struct row_reading reading = {
        .table = table,
        .visitor = visitor,
        .context = context,
        .blocks = drove_allocate(table->plan.workers, sizeof *reading.blocks, error),
    };
    const struct stretch *all = &reading.so_far;
    const bool done = reading.blocks != NULL &&
                      drove_read_in_parallel(table->stream, table->plan, &parser, &reading, error);

    *skipped = (struct skipped_lines){
        .footer = first_of(all->total.line, all->note_line),
        .empty_row = all->empty_line < all->last_row_line ? all->empty_line : 0,
        .first_comment = all->comment_line,
        .comments = all->comments,
    };
    for (size_t i = 0; reading.blocks != NULL && i < table->plan.workers; i++) {
        free(reading.blocks[i].total.cells);
    }
    free(reading.blocks);
    free(all->total.cells);
    return done;
}

bool drove_table_read_rows(const struct table *table, const struct row_visitor *visitor,
                           void *context, struct skipped_lines *skipped, drove_error *error)
{
    *skipped = (struct skipped_lines){0};
    return table->request->columns != NULL
               ? drove_table_read_column_rows(table, visitor, context, error)
               : read_file_rows(table, visitor, context, skipped, error);
}
