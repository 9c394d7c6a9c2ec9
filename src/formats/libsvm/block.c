#include "formats/libsvm/block.h"

#include "base/memory.h"
#include "formats/io/decimal.h"
#include "formats/io/digits.h"
#include "formats/labels/label_text.h"
#include "formats/libsvm/fast_path.h"
#include "formats/libsvm/words.h"

#define SHORTEST_ENTRY (sizeof "1:1 " - 1)

/* After so many successive entries that miss the fast path, the rest of the row skips it. */
#define MOST_MISSES 3

/* The functions without an `end` rely on the line end that closes every block. */
static const char *skip_blanks(const char *at)
{
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

/* Returns where the index ends, or NULL if there is none that fits in 32 bits. */
static inline const char *read_index(const char *at, const char *end, uint32_t *id)
{
    uint64_t number = 0;
    const char *stop = append_digits(at, end, &number);

    /* Only zeros may precede the digits that cannot have overflowed. */
    while (stop - at > MAX_EXACT_DIGITS && *at == '0') {
        at++;
    }
    *id = (uint32_t)number;
    return stop > at && stop - at <= MAX_EXACT_DIGITS && number <= UINT32_MAX ? stop : NULL;
}

/* Returns where the entry ends, or NULL if it is not a sound one. */
static inline const char *read_entry(const char *at, const char *end, uint32_t *id, float *value)
{
    at = read_index(at, end, id);
    if (at == NULL || *at != ':') {
        return NULL;
    }
    at = drove_parse_decimal(at + 1, end, value);
    return at != NULL && isfinite(*value) && (is_blank(*at) || ends_row(*at)) ? at : NULL;
}

/* Why read_entry refused the word. */
static const char *fault_in_entry(const char *word, const char *end)
{
    const char *colon = memchr(word, ':', (size_t)(end - word));
    uint32_t id = 0;
    float number = 0;

    if (colon == NULL) {
        return "is not an index:value pair";
    }
    if (read_index(word, colon, &id) != colon) {
        return "has an index that is not a whole number from 0 to 4294967295";
    }

    const char *value = colon + 1;
    const size_t length = (size_t)(end - value);

    if (length == 0) {
        return "has no value";
    }
    if (memchr(value, ',', length) != NULL) {
        return "has a comma: decimals take a point, and blanks separate the entries";
    }
    if (drove_label_kind(value, length, &number) == LABEL_WORD) {
        return "has a value that is not a number";
    }
    return "has a value that is not a finite number within a float's range";
}

static void refuse_word(const char *word, const char *end, const char *fault, drove_error *error)
{
    drove_fail(error, DROVE_BAD_INPUT, "\"%.*s\" %s",
               drove_quoted_length(word, (size_t)(end - word)), word, fault);
}

/* Appends an entry of any form. Returns where the next word begins, or NULL. */
static const char *append_entry(struct entry_list *list, const char *at, const char *end,
                                bool *tidy, drove_error *error)
{
    uint32_t id = 0;
    float value = 0;
    const char *stop = read_entry(at, end, &id, &value);

    if (stop == NULL) {
        end = end_of_word(at, end);
        refuse_word(at, end, fault_in_entry(at, end), error);
        return NULL;
    }
    *tidy &= id > list->last_id && is_stored(value);
    list->ids[list->count] = id;
    list->values[list->count++] = value;
    list->last_id = id;
    return skip_blanks(stop);
}

/* Writes the entries of the next row. Returns where they end in the text, or NULL. */
static const char *read_entries(struct libsvm_block *block, const char *at, const char *end,
                                drove_error *error)
{
    const struct rows *rows = &block->builder.rows;
    const size_t start = rows->starts[rows->count];
    struct entry_list list = {
        .ids = rows->columns + start, .values = rows->values + start, .last_id = -1};
    size_t misses = 0;
    bool tidy = true;

    while (at != NULL && !ends_row(*at)) {
        if (misses < MOST_MISSES) {
            const char *stop = drove_read_plain_entries(&list, at, end);

            misses = stop == at ? misses + 1 : 0;
            at = skip_blanks(stop);
        }
        if (!ends_row(*at)) {
            at = append_entry(&list, at, end, &tidy, error);
        }
    }

    if (at == NULL || (!tidy && !drove_entries_tidy(list.ids, list.values, &list.count,
                                                    &block->sorting_room, error))) {
        return NULL;
    }
    rows->starts[rows->count + 1] = start + list.count;
    return at;
}

/* Returns where the entries begin, or NULL. A row that begins with one has an empty label. */
static const char *read_label(const char *at, const char *end, size_t *length, drove_error *error)
{
    const char *stop = at;

    /* A # inside a word, as in C#, belongs to it; after a number it begins a comment. */
    while (!is_blank(*stop) && !is_line_end(*stop) && *stop != ':' && *stop != ',' &&
           !(*stop == '#' && is_digit(stop[-1]))) {
        stop++;
    }
    if (*stop == ',') {
        refuse_word(at, end_of_word(at, end),
                    "has a comma: a row takes one label, and decimals take a point", error);
        return NULL;
    }

    *length = *stop == ':' ? 0 : (size_t)(stop - at);
    at = skip_blanks(at + *length);
    if (end - at > 4 && memcmp(at, "qid:", 4) == 0) {
        at = skip_blanks(end_of_word(at, end));
    }
    return at;
}

/* Returns where the row ends in the text, or NULL. */
static const char *read_row(struct libsvm_block *block, const char *label, const char *end,
                            size_t line, drove_error *error)
{
    struct rows *rows = &block->builder.rows;
    size_t label_length = 0;

    if (!drove_builder_reserve(&block->builder, rows->count + 1, 0, error)) {
        return NULL;
    }

    const char *at = read_label(label, end, &label_length, error);

    at = at != NULL ? read_entries(block, at, end, error) : NULL;
    if (at == NULL) {
        if (error->status == DROVE_BAD_INPUT) {
            drove_fail_at(error, block->path, line, "%s", error->message);
        }
        return NULL;
    }

    /* With no label at all, the line is more likely damaged. */
    const bool is_missing = label_length > 0 && label_is_missing(label, label_length);

    if (is_missing && drove_labels_leave_out(block->labels, block->worker, line)) {
        return at;
    }
    if (!drove_labels_add(block->labels, block->worker, label, is_missing ? 0 : label_length, line,
                          &rows->targets[rows->count], error)) {
        return NULL;
    }
    if (rows->count++ == 0) {
        block->starts_with_label = label_length > 0;
    }
    return at;
}

/* With some to spare, since the whole team would wait whenever a block is the longest so far. */
static bool make_room(struct row_builder *builder, size_t text_length, drove_error *error)
{
    const size_t most = text_length / SHORTEST_ENTRY + 1;

    return most <= builder->entry_capacity ||
           drove_builder_reserve(builder, 0, most + most / 4, error);
}

bool drove_libsvm_parse(struct libsvm_block *block, const struct text_block *text,
                        drove_error *error)
{
    const char *end = text->text + text->length;
    size_t line = text->first_line;

    block->builder.rows.count = 0;
    if (!make_room(&block->builder, text->length, error)) {
        return false;
    }
    for (const char *at = text->text; at < end; at = next_line(at, end), line++) {
        at = skip_blanks(skip_mark(at, end));
        if (!ends_row(*at)) {
            at = read_row(block, at, end, line, error);
        }
        if (at == NULL) {
            return false;
        }
    }
    return true;
}

void drove_libsvm_block_free(struct libsvm_block *block)
{
    drove_rows_free(&block->builder.rows);
    free(block->sorting_room.items);
    *block = (struct libsvm_block){0};
}
