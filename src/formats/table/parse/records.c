/* A line without quotes is cut where it lies. libcsv reads the others. */
#include "formats/table/parse/records.h"

#include "base/memory.h"
#include "formats/io/text.h"

#define PARSER_OPTIONS CSV_EMPTY_IS_NULL
#define PARSER_GROWTH ((size_t)64 << 10)
#define RUN_BYTES ((size_t)64)

/* The next line without its end. At the end of the text its own is NULL. */
static bool take_line(struct records *records, struct cell *line, drove_error *error)
{
    const char *text = records->rest.text;
    const char *end = text + records->rest.length;

    *line = (struct cell){0};
    if (text == end) {
        return true;
    }
    *line = (struct cell){text, strcspn(text, "\r\n")};
    if (line->length > MAX_RECORD_BYTES) {
        return FAIL_AT(error, records->path, records->next_line,
                       "the line is longer than the limit of %zu MiB", MAX_RECORD_BYTES >> 20);
    }
    records->rest = cell_from(records->rest, (size_t)(next_line(text + line->length, end) - text));
    records->next_line++;
    return true;
}

static bool grow_cells(struct records *records, drove_error *error)
{
    struct record *record = &records->record;

    if (record->count == MAX_COLUMNS) {
        records->is_too_wide = true;
        return FAIL_AT(error, records->path, record->line,
                       "the row has more than the limit of %zu columns", MAX_COLUMNS);
    }
    if (!drove_reserve(&record->cells, &records->cells_capacity, record->count + 1,
                       sizeof *record->cells, error)) {
        return false;
    }
    records->cells_capacity = smaller(records->cells_capacity, MAX_COLUMNS);
    return true;
}

static inline bool add_cell(struct records *records, struct cell cell, drove_error *error)
{
    struct record *record = &records->record;

    if (record->count == records->cells_capacity && !grow_cells(records, error)) {
        return false;
    }
    record->cells[record->count++] = cell;
    return true;
}

/* Few cells have padding, and a call would cost more than cutting them does. */
static inline struct cell trimmed(struct cell cell)
{
    const bool is_bare = cell.length > 0 && is_visible_ascii(cell.text[0]) &&
                         is_visible_ascii(cell.text[cell.length - 1]);

    return is_bare ? cell : drove_cell_trim(cell);
}

/* The length of the first cell of `rest`. */
static size_t find_separator(struct cell rest, char separator)
{
    if (separator == SEPARATOR_COLONS) {
        const char *found = memmem(rest.text, rest.length, "::", 2);

        return found != NULL ? (size_t)(found - rest.text) : rest.length;
    }

    if (separator != SEPARATOR_BLANKS) {
        const char *found = memchr(rest.text, separator, rest.length);

        return found != NULL ? (size_t)(found - rest.text) : rest.length;
    }

    size_t length = 0;

    while (length < rest.length && !is_blank(rest.text[length])) {
        length++;
    }
    return length;
}

/* One bit for each of a run's bytes, set where it is the separator. */
static inline uint64_t mark_separators(const char *text, char separator)
{
    uint8_t matches[RUN_BYTES];
    uint64_t marks = 0;

#pragma omp simd
    for (size_t i = 0; i < RUN_BYTES; i++) {
        matches[i] = text[i] == separator ? 0x80 : 0;
    }
#pragma GCC unroll 8
    for (size_t first = 0; first < RUN_BYTES; first += 8) {
        uint64_t bytes = 0;

        /* The product gathers the top bits of eight bytes. */
        memcpy(&bytes, matches + first, sizeof bytes);
        marks |= (le64toh(bytes) * 0x0002040810204081U >> 56) << first;
    }
    return marks;
}

/* Cuts the cells that end in the line's whole runs, and leaves the others in `rest`. A search for
 * each separator would cost as much as parsing the cell. */
static bool cut_runs(struct records *records, struct cell *rest, drove_error *error)
{
    const struct cell line = *rest;
    size_t start = 0;

    for (size_t run = 0; run + RUN_BYTES <= line.length; run += RUN_BYTES) {
        uint64_t marks = mark_separators(line.text + run, records->separator);

        for (; marks != 0; marks &= marks - 1) {
            const size_t end = run + (size_t)__builtin_ctzll(marks);

            if (!add_cell(records, trimmed((struct cell){line.text + start, end - start}), error)) {
                return false;
            }
            start = end + 1;
        }
    }
    *rest = cell_from(line, start);
    return true;
}

static bool cut_line(struct records *records, struct cell rest, drove_error *error)
{
    const char separator = records->separator;

    records->record.count = 0;
    if (separator != SEPARATOR_BLANKS && separator != SEPARATOR_COLONS &&
        !cut_runs(records, &rest, error)) {
        return false;
    }
    for (;;) {
        const size_t length = find_separator(rest, separator);

        if ((length > 0 || separator != SEPARATOR_BLANKS) &&
            !add_cell(records, trimmed((struct cell){rest.text, length}), error)) {
            return false;
        }
        if (length == rest.length) {
            return true;
        }
        rest = cell_from(rest, length + (separator == SEPARATOR_COLONS ? 2 : 1));
    }
}

/* The cell gets its text when the record is complete, since `unquoted` may yet move. */
static void take_field(void *text, size_t length, void *context)
{
    struct records *records = context;

    if (records->failed || (text == NULL && records->separator == SEPARATOR_BLANKS)) {
        return;
    }
    records->failed = !drove_reserve(&records->unquoted, &records->unquoted_capacity,
                                     records->unquoted_size + length + 1, 1, records->error) ||
                      !add_cell(records, (struct cell){NULL, length}, records->error);
    if (!records->failed && text != NULL) {
        memcpy(records->unquoted + records->unquoted_size, text, length);
        records->unquoted_size += length;
    }
}

static void end_record(int terminator, void *context)
{
    struct records *records = context;

    (void)terminator;
    records->complete = true;
}

/* Between blanks, libcsv knows only the space as a separator. */
static void turn_tabs_into_spaces(struct cell line)
{
    char *text = (char *)line.text;

    for (size_t i = 0; i < line.length; i++) {
        if (text[i] == '\t') {
            text[i] = ' ';
        }
    }
}

/* Gives libcsv a line. Sets `stray` at a quote that neither opens nor closes a cell, as in 5'10",
 * and has the rest of the line read leniently. */
static bool parse_line(struct records *records, struct cell line, bool *stray, drove_error *error)
{
    struct csv_parser *parser = &records->parser;

    if (records->separator == SEPARATOR_BLANKS) {
        turn_tabs_into_spaces(line);
    }
    records->error = error;
    csv_set_opts(parser, PARSER_OPTIONS | CSV_STRICT);

    const size_t used = csv_parse(parser, line.text, line.length, take_field, end_record, records);

    *stray = used < line.length;
    csv_set_opts(parser, PARSER_OPTIONS);
    csv_parse(parser, line.text + used, line.length - used, take_field, end_record, records);
    csv_parse(parser, "\n", 1, take_field, end_record, records);

    if (csv_error(parser) > CSV_EPARSE) {
        return FAIL(error, DROVE_NO_MEMORY, "out of memory: cannot hold a quoted cell");
    }
    return !records->failed;
}

/* A stray quote on a later line is most likely the next cell's opening one. Reading on would
 * join two rows into one of the right width. */
static bool parse_later_lines(struct records *records, drove_error *error)
{
    struct cell *quoted_text = &records->record.quoted_text;
    size_t bytes = 0;

    while (!records->complete) {
        struct cell line;
        bool stray = false;

        if (!take_line(records, &line, error) ||
            (line.text != NULL && !parse_line(records, line, &stray, error))) {
            return false;
        }
        bytes += line.length + 1;
        if (line.text == NULL || stray || bytes > MAX_RECORD_BYTES) {
            return FAIL_AT(error, records->path, records->record.line,
                           "a quote opens a cell on this line and is not closed");
        }
        quoted_text->length = (size_t)(line.text + line.length - quoted_text->text);
    }
    return true;
}

static bool read_quoted(struct records *records, struct cell line, drove_error *error)
{
    struct record *record = &records->record;
    bool stray = false;

    records->unquoted_size = 0;
    records->complete = false;
    if (!parse_line(records, line, &stray, error)) {
        return false;
    }

    /* The quotes are just text, as in a comment, or in: "Great" film<TAB>5 */
    if (!records->complete && (stray || record->first_byte == '#')) {
        csv_fini(&records->parser, NULL, NULL, NULL);
        return cut_line(records, line, error);
    }
    if (!parse_later_lines(records, error)) {
        return false;
    }
    for (size_t i = 0, start = 0; i < record->count; i++) {
        const size_t length = record->cells[i].length;

        record->cells[i] = trimmed((struct cell){records->unquoted + start, length});
        start += length;
    }
    return true;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

void drove_records_open(struct records *records, const char *path, char separator, struct cell text,
                        size_t first_line)
{
    *records = (struct records){
        .path = path, .separator = separator, .rest = text, .next_line = first_line};
    csv_init(&records->parser, PARSER_OPTIONS);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_blk_size(&records->parser, PARSER_GROWTH);
    csv_set_space_func(&records->parser, separator == ' ' ? is_never_space : is_space);
}

bool drove_records_cut(struct records *records, struct cell line, size_t number, drove_error *error)
{
    struct record *record = &records->record;
    const bool has_quotes = records->separator != SEPARATOR_COLONS && cell_holds(line, '"');

    record->count = 0;
    record->line = number;
    record->quoted_text = (struct cell){line.text, has_quotes ? line.length : 0};
    record->first_byte = line.text[line.text[0] == ' ' ? strspn(line.text, " ") : 0];
    if (!(has_quotes ? read_quoted(records, line, error) : cut_line(records, line, error))) {
        return false;
    }
    record->extent = record->count;
    while (record->extent > 0 && record->cells[record->extent - 1].length == 0) {
        record->extent--;
    }
    return true;
}

bool drove_records_next(struct records *records, drove_error *error)
{
    do {
        struct cell line;

        if (!take_line(records, &line, error)) {
            return false;
        }
        if (line.text == NULL) {
            records->record.count = 0;
            return true;
        }

        const bool is_quoted = line.length > 0 && line.text[0] == '"';

        if (!drove_records_cut(records, line, records->next_line - 1, error)) {
            return false;
        }
        if (records->record.extent == 0 && (records->record.count > 1 || is_quoted) &&
            records->empty_line == 0 && records->record.line >= records->first_noted_line) {
            records->empty_line = records->record.line;
        }
    } while (records->record.extent == 0);
    return true;
}

void drove_records_close(struct records *records)
{
    csv_free(&records->parser);
    free(records->record.cells);
    free(records->unquoted);
    *records = (struct records){0};
}

bool drove_record_copy(struct record *copy, const struct record *record, drove_error *error)
{
    size_t bytes = record->count * sizeof *record->cells + record->quoted_text.length;

    for (size_t i = 0; i < record->count; i++) {
        bytes += record->cells[i].length;
    }
    *copy = *record;
    copy->cells = drove_allocate(bytes, 1, error);
    if (copy->cells == NULL) {
        return false;
    }

    char *text = (char *)(copy->cells + record->count);

    for (size_t i = 0; i < record->count; i++) {
        copy->cells[i] = (struct cell){text, record->cells[i].length};
        text = mempcpy(text, record->cells[i].text, record->cells[i].length);
    }
    copy->quoted_text.text = memcpy(text, record->quoted_text.text, record->quoted_text.length);
    return true;
}

bool drove_record_quotes(const struct record *record, struct cell text)
{
    const struct cell source = record->quoted_text;
    size_t cells = 0;
    size_t quoted = 0;

    for (size_t i = 0; i < record->extent; i++) {
        cells += cells_equal(record->cells[i], text);
    }
    for (size_t at = 0; at + text.length + 2 <= source.length; at++) {
        quoted += source.text[at] == '"' && source.text[at + text.length + 1] == '"' &&
                  memcmp(source.text + at + 1, text.text, text.length) == 0;
    }
    return quoted >= cells;
}

size_t drove_record_filled(const struct record *record)
{
    size_t filled = 0;

    for (size_t i = 0; i < record->extent; i++) {
        filled += record->cells[i].length > 0;
    }
    return filled;
}

bool drove_records_equal(const struct record *a, const struct record *b)
{
    for (size_t i = 0; i < larger(a->extent, b->extent); i++) {
        if (!cells_equal(cell_at(a, i), cell_at(b, i))) {
            return false;
        }
    }
    return true;
}

static bool is_rule(const struct record *record)
{
    for (size_t i = 0; i < record->extent; i++) {
        const struct cell cell = record->cells[i];

        if (cell.length > 0 && cell.length < 3) {
            return false;
        }
        for (size_t at = 0; at < cell.length; at++) {
            if (strchr("-=+:`", cell.text[at]) == NULL) {
                return false;
            }
        }
    }
    return true;
}

/* "#ff0000,1,2" and "#N/A,1,2" are rows; "# 3,1,2" and "#remark" look like comments. */
bool drove_record_is_decoration(const struct record *record, size_t width)
{
    if (record->first_byte != '#') {
        return !is_digit(record->first_byte) && is_rule(record);
    }

    struct cell first = record->cells[0];

    return record->count < width || record->extent > width || record->extent == 1 ||
           drove_cell_strip_prefix(&first, "# |#\t|##|");
}
