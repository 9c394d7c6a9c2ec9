#include "formats/libsvm_block.h"

#include "base/memory.h"
#include "formats/decimal.h"
#include "formats/digits.h"
#include "formats/label_text.h"
#include "formats/text.h"

#include <inttypes.h>

#define SHORTEST_ENTRY (sizeof "1:1 " - 1)

/* The functions without an `end` rely on the line end that closes every block. */
static bool ends_row(char c)
{
    return is_line_end(c) || c == '#';
}

static const char *skip_blanks(const char *at)
{
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

static const char *end_of_word(const char *at, const char *end)
{
    while (at < end && !is_blank(*at) && !is_line_end(*at)) {
        at++;
    }
    return at;
}

static const char *next_line(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at)) {
        at++;
    }
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n') {
        return at + 2;
    }
    return at + (at < end);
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

/* Returns where the row's entries end in the text, or NULL. */
static const char *read_entries(struct libsvm_block *block, const char *at, const char *end,
                                drove_error *error)
{
    uint32_t *ids = block->ids + block->entry_count;
    float *values = block->values + block->entry_count;
    size_t count = 0;
    int64_t previous_id = -1;
    bool tidy = true;

    for (; !ends_row(*at); count++) {
        const char *next = read_entry(at, end, &ids[count], &values[count]);

        if (next == NULL) {
            end = end_of_word(at, end);
            refuse_word(at, end, fault_in_entry(at, end), error);
            return NULL;
        }
        tidy &= ids[count] > previous_id && is_stored(values[count]);
        previous_id = ids[count];
        at = skip_blanks(next);
    }

    if (!tidy && !drove_entries_tidy(ids, values, &count, &block->sorting_room, error)) {
        return NULL;
    }
    block->entry_count += count;
    return at;
}

/* Returns where the entries begin, or NULL. A row that begins with one has an empty label. */
static const char *read_label(struct libsvm_row *row, const char *at, const char *end,
                              drove_error *error)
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

    row->label = at;
    row->label_length = *stop == ':' ? 0 : (size_t)(stop - at);
    at = skip_blanks(at + row->label_length);
    if (end - at > 4 && memcmp(at, "qid:", 4) == 0) {
        at = skip_blanks(end_of_word(at, end));
    }
    return at;
}

static const char *read_row(struct libsvm_block *block, const char *at, const char *end,
                            drove_error *error)
{
    if (block->row_count == block->row_capacity &&
        !drove_reserve(&block->rows, &block->row_capacity, block->row_count + 1,
                       sizeof *block->rows, error)) {
        return NULL;
    }

    struct libsvm_row *row = &block->rows[block->row_count];

    at = read_label(row, at, end, error);
    at = at != NULL ? read_entries(block, at, end, error) : NULL;
    if (at != NULL) {
        row->line = block->lines;
        row->end = block->entry_count;
        block->row_count++;
    }
    return at;
}

bool drove_libsvm_parse(struct libsvm_block *block, const char *text, size_t length,
                        drove_error *error)
{
    const size_t most_entries = length / SHORTEST_ENTRY + 1;
    const char *end = text + length;

    block->row_count = 0;
    block->entry_count = 0;
    block->lines = 0;
    if (!drove_reserve(&block->ids, &block->id_capacity, most_entries, sizeof *block->ids, error) ||
        !drove_reserve(&block->values, &block->value_capacity, most_entries, sizeof *block->values,
                       error)) {
        return false;
    }

    for (const char *at = text; at < end; at = next_line(at, end), block->lines++) {
        at = skip_blanks(at);
        if (!ends_row(*at)) {
            at = read_row(block, at, end, error);
        }
        if (at == NULL) {
            return false;
        }
    }
    return true;
}

void drove_libsvm_block_free(struct libsvm_block *block)
{
    free(block->rows);
    free(block->ids);
    free(block->values);
    free(block->sorting_room.items);
    *block = (struct libsvm_block){0};
}

/* ---- Telling LIBSVM from a table ---- */

/* A table's separators, or the dashes of a date. */
static bool suggests_table(const char *word, const char *end)
{
    for (const char *at = word; at < end; at++) {
        if (strchr(",;|/\"", *at) != NULL || (*at == '-' && at > word && is_digit(at[-1]))) {
            return true;
        }
    }
    return false;
}

/* Also what is nearly a pair, such as "1:0,5", "1:nan" or "age:3", for the sake of the message. */
static bool resembles_pair(const char *word, const char *end)
{
    const char *colon = memchr(word, ':', (size_t)(end - word));
    float value = 0;

    if (colon == NULL || suggests_table(word, colon)) {
        return false;
    }

    const char *stop = drove_parse_decimal(colon + 1, end, &value);
    uint64_t decimals = 0;

    if (stop == NULL) {
        return drove_label_kind(colon + 1, (size_t)(end - colon - 1), &value) != LABEL_WORD;
    }
    return stop == end || (*stop == ',' && append_digits(stop + 1, end, &decimals) == end);
}

struct word_counts {
    size_t pairs;
    size_t others;
};

static void count_words(const char *at, const char *end, struct word_counts *total)
{
    struct word_counts line = {0};
    bool begins_like_table = false;

    for (bool is_first = true; at < end && !ends_row(*at);) {
        const char *stop = end_of_word(at, end);

        if (stop == at) {
            at++;
            continue;
        }
        if (resembles_pair(at, stop)) {
            line.pairs++;
        } else if (!is_first) {
            line.others++;
        }
        begins_like_table |= is_first && suggests_table(at, stop);
        is_first = false;
        at = stop;
    }

    /* "2020-01-31 12:30" and "a,b 12:30" hold a time, and not an entry. */
    if (begins_like_table && line.pairs < 2) {
        line = (struct word_counts){.others = line.others + 1};
    }
    total->pairs += line.pairs;
    total->others += line.others;
}

bool drove_libsvm_resembles(const char *text, size_t length, bool expected)
{
    const char *end = text + length;
    struct word_counts words = {0};

    for (const char *at = text; at < end; at = next_line(at, end)) {
        count_words(at, end, &words);
    }
    return expected ? words.pairs >= words.others : words.pairs > words.others;
}
