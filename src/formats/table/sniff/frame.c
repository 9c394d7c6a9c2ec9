/* The table starts at the first record that is as wide as most and more than half full. That
 * record is the header if it has a name that the reader expects, or words above numbers. */
#include "formats/table/sniff/frame.h"

#include "base/memory.h"
#include "formats/table/parse/content.h"

/* How many of the records below a cell show what its column holds. */
#define WITNESSES 40

#define HEADER_CANDIDATES 8

/* Years, or 0, 1, 2: so many numbers in even steps may be names. */
#define LEAST_SERIES 3

static bool is_word(enum content content)
{
    return content == CONTENT_WORD || content == CONTENT_MEASURE;
}

static bool is_value(enum content content)
{
    return content == CONTENT_NUMBER || content == CONTENT_BOOLEAN || content == CONTENT_DATE;
}

static enum content content_at(const struct record *record, size_t column)
{
    struct number number;

    return drove_content_of(cell_at(record, column), &number);
}

static bool is_as_wide_as_most(const struct sample *sample, const struct record *record)
{
    return record->count >= sample->usual_extent && record->extent <= sample->usual_count;
}

static bool could_start_table(const struct sample *sample, const struct record *record)
{
    const size_t unnamed_index = record->cells[0].length == 0;

    return is_as_wide_as_most(sample, record) &&
           !drove_record_is_decoration(record, record->count) &&
           2 * (drove_record_filled(record) + unnamed_index) > sample->usual_extent;
}

static bool has_values_below(const struct sample *sample, size_t at, size_t column)
{
    size_t values = 0;
    size_t words = 0;

    for (size_t i = at + 1; i < smaller(sample->count, at + 1 + WITNESSES); i++) {
        if (is_as_wide_as_most(sample, &sample->records[i])) {
            const enum content content = content_at(&sample->records[i], column);

            values += is_value(content);
            words += is_word(content);
        }
    }
    return values > words;
}

static bool recurs_below(const struct sample *sample, size_t at, size_t column)
{
    const struct cell cell = sample->records[at].cells[column];

    for (size_t i = at + 1; i < sample->count; i++) {
        if (cells_equal(cell_at(&sample->records[i], column), cell)) {
            return true;
        }
    }
    return false;
}

static bool numbers_form_series(const struct record *record)
{
    size_t count = 0;
    float last = 0;
    float step = 0;

    for (size_t column = 0; column < record->extent; column++) {
        struct number number;

        if (!drove_number_read(record->cells[column], &number)) {
            continue;
        }
        if (count == 1) {
            step = number.value - last;
        }
        if (number.proves != 0 || (count > 0 && (step <= 0 || number.value - last != step))) {
            return false;
        }
        last = number.value;
        count++;
    }
    return count >= LEAST_SERIES;
}

/* A data frame without names is saved under the header 0, 1, 2, ... */
static bool numbers_the_columns(const struct sample *sample, size_t at)
{
    const struct record *record = &sample->records[at];
    const size_t first = record->cells[0].length == 0;

    if (!numbers_form_series(record) || !cells_equal(cell_at(record, first), cell_of("0")) ||
        !cells_equal(cell_at(record, first + 1), cell_of("1"))) {
        return false;
    }
    for (size_t column = 0; column < record->extent; column++) {
        if (column >= first && content_at(record, column) != CONTENT_NUMBER) {
            return false;
        }
    }

    /* Among rows of small whole numbers it may be one more such row. */
    for (size_t column = first; column < record->extent; column++) {
        if (!recurs_below(sample, at, column)) {
            return true;
        }
    }
    return false;
}

static bool stands_apart(const struct sample *sample, size_t at)
{
    for (size_t column = 0; column < sample->records[at].extent; column++) {
        if (recurs_below(sample, at, column)) {
            return false;
        }
    }
    return true;
}

/* In ascending order of certainty. */
enum verdict {
    IS_DATA,
    UNLIKE_THE_REST,
    WORDS_ABOVE_VALUES,
};

static enum verdict judge_shape(const struct sample *sample, size_t at)
{
    const struct record *record = &sample->records[at];
    size_t words_above_values = 0;
    size_t values = 0;

    for (size_t column = 0; column < record->extent; column++) {
        const enum content content = content_at(record, column);

        values += is_value(content);
        words_above_values += is_word(content) && has_values_below(sample, at, column);
    }
    if (words_above_values > values || (words_above_values > 0 && numbers_form_series(record))) {
        return WORDS_ABOVE_VALUES;
    }
    if (values == 0 ? stands_apart(sample, at) : numbers_the_columns(sample, at)) {
        return UNLIKE_THE_REST;
    }
    return IS_DATA;
}

/* One name may be a value, as "y" often is, and then recurs. Two are a header even if they recur,
 * as in files that were joined. */
static bool count_names(const struct sample *sample, size_t at, struct header_hints *hints,
                        size_t *count, drove_error *error)
{
    const struct record *record = &sample->records[at];
    uint32_t first_name = NO_NAME;
    bool convinces = false;

    *count = 0;
    for (size_t column = 0; column < record->extent; column++) {
        uint32_t name = NO_NAME;

        if (!drove_folded_find(&hints->names, record->cells[column], &name, error)) {
            return false;
        }
        if (name != NO_NAME && is_word(content_at(record, column))) {
            first_name = first_name != NO_NAME ? first_name : name;
            convinces = convinces || name != first_name || !recurs_below(sample, at, column);
            ++*count;
        }
    }
    *count = convinces ? *count : 0;
    return true;
}

/* What speaks for a record as the header, the weightiest first. */
struct claim {
    size_t names;
    enum verdict shape;
    size_t filled;
};

/* Against words above values, a row of data that happens to hold a name has no claim. */
static bool is_stronger(struct claim claim, struct claim best)
{
    if (claim.shape < best.shape || claim.names != best.names) {
        return claim.shape >= best.shape && claim.names > best.names;
    }
    return claim.shape > best.shape ||
           (claim.shape == WORDS_ABOVE_VALUES && claim.filled > best.filled);
}

static size_t find_start(const struct sample *sample, size_t from)
{
    while (from < sample->count && !could_start_table(sample, &sample->records[from])) {
        from++;
    }
    return from;
}

static bool has_only_words(const struct record *record)
{
    for (size_t column = 0; column < record->extent; column++) {
        if (!is_word(content_at(record, column))) {
            return false;
        }
    }
    return true;
}

/* Between commas, rows that are too long more likely have decimal commas, unless they are quoted.
 */
static bool has_row_names(const struct sample *sample, size_t start)
{
    const struct record *first = &sample->records[start];

    if (sample->separator == ',' && first->first_byte != '"') {
        return false;
    }
    return (cells_equal(first->cells[0], cell_of("1")) || is_word(content_at(first, 0))) &&
           !recurs_below(sample, start, 0);
}

/* NumPy writes the header as a comment, and R gives its row names no column name. */
static void find_odd_header(struct frame *frame, size_t start)
{
    const struct record *above = &frame->sample.records[start - 1];
    const size_t width = frame->sample.usual_extent;

    if (!has_only_words(above) || above->extent < 2) {
        return;
    }
    if (above->first_byte == '#') {
        const size_t mark = cells_equal(above->cells[0], cell_of("#"));

        if (above->extent == width + mark) {
            frame->header = above;
            frame->header_shift = (ptrdiff_t)mark;
        }
    } else if (above->count + 1 == width && has_row_names(&frame->sample, start)) {
        frame->header = above;
        frame->header_shift = -1;
    }
}

/* A title can be as wide as the table, so the rows of words after the first compete with it. */
static bool find_header(struct frame *frame, size_t start, struct header_hints *hints,
                        drove_error *error)
{
    const struct sample *sample = &frame->sample;
    const size_t end = smaller(sample->count, start + HEADER_CANDIDATES);
    struct claim best = {0};

    for (size_t at = start; at < end; at = find_start(sample, at + 1)) {
        struct claim claim = {0, judge_shape(sample, at),
                              drove_record_filled(&sample->records[at])};

        if (!count_names(sample, at, hints, &claim.names, error)) {
            return false;
        }
        if (claim.shape == UNLIKE_THE_REST && !hints->by_shape) {
            claim.shape = IS_DATA;
        }
        if (is_stronger(claim, best) &&
            (frame->header == NULL || !drove_records_equal(frame->header, &sample->records[at]))) {
            best = claim;
            frame->header = &sample->records[at];
        }
        if (claim.shape == IS_DATA) {
            break;
        }
    }
    if (best.names == 0 && best.shape == IS_DATA && start > 0) {
        find_odd_header(frame, start);
    }
    return true;
}

static bool starts_with_hash_and_fits(const struct frame *frame, const struct record *record)
{
    return record->first_byte == '#' && record_fits(record, frame->width) &&
           (record->extent > 1 || frame->width == 1);
}

/* A line that starts with # is a row if it fits: as wide as the table, with no word where the other
 * rows have numbers. */
static bool is_decoration(const struct frame *frame, const struct record *record)
{
    if (!drove_record_is_decoration(record, frame->width)) {
        return false;
    }
    if (!starts_with_hash_and_fits(frame, record)) {
        return true;
    }
    for (size_t column = 0; column < frame->width; column++) {
        if (frame->holds_numbers[column] && content_at(record, column) > CONTENT_BOOLEAN) {
            return true;
        }
    }
    return false;
}

static bool is_plain_row(const struct frame *frame, const struct record *record)
{
    return record_fits(record, frame->width) && record->extent >= smaller(2, frame->width) &&
           !drove_record_is_decoration(record, frame->width) &&
           (frame->header == NULL || !drove_records_equal(record, frame->header));
}

/* By the first few rows from `start` on. */
static void find_number_columns(struct frame *frame, size_t start)
{
    const struct sample *sample = &frame->sample;

    for (size_t column = 0; column < frame->width; column++) {
        size_t numbers = 0;
        size_t words = 0;

        for (size_t i = start; i < sample->count && numbers < WITNESSES && words == 0; i++) {
            const enum content content = content_at(&sample->records[i], column);

            if (content > CONTENT_PLACEHOLDER && is_plain_row(frame, &sample->records[i])) {
                numbers += content <= CONTENT_BOOLEAN;
                words += content > CONTENT_BOOLEAN;
            }
        }
        frame->holds_numbers[column] = numbers > 0 && words == 0;
    }
}

/* With no header to end the title, only a lone word is sure not to be a row. */
static size_t find_first_row(const struct frame *frame, size_t start)
{
    const struct sample *sample = &frame->sample;

    for (size_t i = 0; i < start; i++) {
        const struct record *record = &sample->records[i];

        if (!is_decoration(frame, record) &&
            (drove_record_filled(record) > 1 ||
             content_at(record, record->extent - 1) == CONTENT_NUMBER)) {
            return i;
        }
    }
    return start;
}

static bool set_bounds(struct frame *frame, size_t start, drove_error *error)
{
    const struct sample *sample = &frame->sample;
    size_t top = 0;

    frame->width = larger(sample->usual_extent, 1);
    if (frame->header != NULL && frame->header_shift == 0) {
        frame->width = larger(frame->width, frame->header->extent);
    }
    frame->holds_numbers = drove_allocate(frame->width, sizeof *frame->holds_numbers, error);
    if (frame->holds_numbers == NULL) {
        return false;
    }

    if (frame->header != NULL) {
        top = (size_t)(frame->header - sample->records);
        frame->first_record = top + 1;
        frame->first_line = frame->header->line + 1;
        find_number_columns(frame, top + 1);
    } else {
        find_number_columns(frame, start);
        top = find_first_row(frame, start);
        frame->first_record = top;
        frame->first_line = sample->records[top].line;
    }
    for (size_t i = 0; i < top && frame->title == NULL; i++) {
        if (!drove_record_is_decoration(&sample->records[i], frame->width)) {
            frame->title = &sample->records[i];
        }
    }
    return true;
}

bool drove_hints_add(struct header_hints *hints, struct cell name, drove_error *error)
{
    uint32_t *slot = drove_folded_slot(&hints->names, name, error);

    if (slot != NULL && *slot == NO_NAME) {
        *slot = (uint32_t)hints->names.keys.count;
    }
    return slot != NULL;
}

bool drove_frame_open(struct frame *frame, struct stream *stream, struct prose prose,
                      drove_error *error)
{
    const struct sample *sample = &frame->sample;

    *frame = (struct frame){0};
    if (!drove_sample_take(&frame->sample, stream, prose, error)) {
        return false;
    }
    if (sample->count == 0 && sample->fault.status != DROVE_OK) {
        *error = sample->fault;
        return false;
    }
    if (sample->count == 0) {
        return FAIL_AT(error, drove_stream_name(stream), 0, "the file has no rows");
    }
    return true;
}

bool drove_frame_find(struct frame *frame, struct header_hints *hints, drove_error *error)
{
    const struct sample *sample = &frame->sample;
    size_t start = find_start(sample, 0);

    free(frame->holds_numbers);
    *frame = (struct frame){.sample = *sample};
    if (start == sample->count) {
        start = 0;
    }
    return find_header(frame, start, hints, error) && set_bounds(frame, start, error);
}

void drove_frame_free(struct frame *frame)
{
    drove_sample_free(&frame->sample);
    free(frame->holds_numbers);
    *frame = (struct frame){0};
}

struct cell drove_frame_name(const struct frame *frame, size_t column)
{
    if (frame->header == NULL || (ptrdiff_t)column + frame->header_shift < 0) {
        return cell_of("");
    }

    struct cell name = cell_at(frame->header, (size_t)((ptrdiff_t)column + frame->header_shift));

    if (column == 0 && frame->header->first_byte == '#') {
        drove_cell_strip_prefix(&name, "# |");
    }
    return name;
}

bool drove_frame_skips(const struct frame *frame, const struct record *record)
{
    return is_decoration(frame, record) ||
           (frame->header != NULL && drove_records_equal(record, frame->header));
}

bool drove_frame_skips_as_comment(const struct frame *frame, const struct record *record)
{
    return starts_with_hash_and_fits(frame, record) &&
           (frame->header == NULL || !drove_records_equal(record, frame->header));
}

bool drove_frame_is_empty(const struct frame *frame, size_t column)
{
    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        const struct record *record = &frame->sample.records[i];

        if (!drove_is_missing(cell_at(record, column)) && !drove_frame_skips(frame, record)) {
            return false;
        }
    }
    return frame->first_record < frame->sample.count;
}

void drove_frame_fail_width(const struct frame *frame, const struct record *record,
                            const char *path, drove_error *error)
{
    const size_t count = record->count < frame->width ? record->count : record->extent;

    drove_fail_at(error, path, record->line,
                  "this row has %zu column%s, but the table has %zu, separated by %s", count,
                  count == 1 ? "" : "s", frame->width,
                  drove_separator_name(frame->sample.separator));
}

/* Years or wavelengths above rows that are nothing like them. */
static bool may_be_names(const struct sample *sample, size_t at)
{
    if (at + LEAST_SERIES >= sample->count || !numbers_form_series(&sample->records[at])) {
        return false;
    }
    return !numbers_form_series(&sample->records[at + 1]) && stands_apart(sample, at);
}

void drove_frame_warn_of_top(const struct frame *frame, const char *path,
                             const struct warnings *warnings)
{
    if (frame->title != NULL) {
        const size_t top = frame->header != NULL ? frame->header->line : frame->first_line;

        drove_warn(warnings, "%s: the table starts at line %zu; what is above it is left out", path,
                   top);
    }
    if (frame->header == NULL && may_be_names(&frame->sample, frame->first_record)) {
        drove_warn(warnings,
                   "%s:%zu: these numbers are read as a row; if they are the header, put a letter "
                   "before each",
                   path, frame->first_line);
    }
}
