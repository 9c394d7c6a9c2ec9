#include "formats/table/parse/column_rows.h"

#include "base/memory.h"
#include "formats/columns.h"

#include <float.h>
#include <math.h>

/* A block has about so many cells, and so stays in the cache until it is stored. */
#define BLOCK_CELLS ((size_t)1 << 16)

/* The header is the only record of the frame's sample. */
bool drove_table_frame_columns(struct table *table, drove_error *error)
{
    const struct named_columns *given = table->request->columns;
    struct frame *frame = &table->frame;
    struct record *header = drove_allocate(1, sizeof *header, error);

    if (header == NULL) {
        return false;
    }
    *frame = (struct frame){
        .sample = {.separator = ',', .records = header, .count = 1, .usual_count = given->count},
        .width = given->count,
        .first_record = 1,
        .header = header,
        .holds_numbers = drove_allocate(given->count, sizeof *frame->holds_numbers, error),
    };
    *header = (struct record){.count = given->count, .extent = given->count};
    header->cells = drove_allocate(given->count, sizeof *header->cells, error);
    if (header->cells == NULL || frame->holds_numbers == NULL) {
        return false;
    }

    for (size_t place = 0; place < given->count; place++) {
        header->cells[place] = drove_cell_trim(cell_of(given->columns[place].name));
        frame->holds_numbers[place] = given->columns[place].numbers != NULL;
    }
    table->plan.workers = 1;
    table->marks_known = MARK_POINT;
    return true;
}

struct row_maker {
    const struct table *table;
    struct record record;
    double *numbers;                 /* [width] */
    char (*rooms)[NUMBER_TEXT_SIZE]; /* [width] */
    enum cell_use *uses;             /* [width] */
};

/* Whatever is out of the ordinary goes as text, and so meets the same checks as in a file. */
static bool make_row(struct row_maker *maker, size_t row, drove_error *error)
{
    const struct named_columns *given = maker->table->request->columns;

    maker->record.line = row + 1;
    for (size_t place = 0; place < given->count; place++) {
        const drove_column *column = &given->columns[place];
        const enum cell_use use = maker->uses[place];
        struct cell *cell = &maker->record.cells[place];

        *cell = (struct cell){"", 0};
        maker->numbers[place] = NAN;
        if (use == CELL_AS_NUMBER && column->numbers != NULL &&
            fabs(column->numbers[row]) <= FLT_MAX) {
            maker->numbers[place] = column->numbers[row];
        } else if (use != CELL_UNUSED && !drove_column_cell(column, row, maker->rooms[place], cell,
                                                            maker->table->path, error)) {
            return false;
        }
    }
    return true;
}

static bool read_block(struct row_maker *maker, struct range rows,
                       const struct row_visitor *visitor, void *context, drove_error *error)
{
    const struct text_block block = {.first_line = rows.first + 1};

    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        if (!make_row(maker, row, error) || !visitor->take(context, 0, &maker->record, error)) {
            return false;
        }
    }
    if (!visitor->place(context, 0, &block, error)) {
        return false;
    }
    if (visitor->store != NULL) {
        visitor->store(context, 0);
    }
    return visitor->end_batch == NULL || visitor->end_batch(context, error);
}

bool drove_table_read_column_rows(const struct table *table, const struct row_visitor *visitor,
                                  void *context, drove_error *error)
{
    const size_t width = table->frame.width;
    const size_t rows = table->request->columns->rows;
    const size_t block_rows = divide_up(BLOCK_CELLS, width);
    struct pool pool = {.error = error};
    struct row_maker maker = {
        .table = table,
        .record = {.count = width, .extent = width},
        .numbers = drove_pool_take(&pool, width, sizeof *maker.numbers),
        .rooms = drove_pool_take(&pool, width, sizeof *maker.rooms),
        .uses = drove_pool_take_zeroed(&pool, width, sizeof *maker.uses),
    };

    maker.record.cells = drove_pool_take(&pool, width, sizeof *maker.record.cells);
    maker.record.numbers = maker.numbers;

    bool done = !pool.failed;

    if (done) {
        visitor->list_uses(context, maker.uses);
    }
    for (size_t first = 0; done && first < rows; first += block_rows) {
        const struct range block = {first, smaller(block_rows, rows - first)};

        done = read_block(&maker, block, visitor, context, error);
    }
    drove_pool_free(&pool);
    return done;
}
