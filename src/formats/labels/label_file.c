#include "formats/labels/label_file.h"

#include "base/memory.h"
#include "formats/foreign.h"
#include "formats/io/decimal.h"
#include "formats/io/text.h"

#include <string.h>

#define BLOCK_BYTES ((size_t)64 << 10)

static bool fail_count(const struct label_file *file, size_t count, drove_error *error)
{
    const bool may_have_header = file->array.stream == NULL && count == file->expected + 1;

    return FAIL_AT(error, drove_stream_name(file->stream), 0,
                   "there are %zu labels, but %s has %zu rows%s", count, file->data_name,
                   file->expected, may_have_header ? "; a file of labels takes no header" : "");
}

static bool start_array(struct label_file *file, drove_error *error)
{
    if (!drove_array_start(&file->array, error)) {
        return false;
    }
    if (file->array.rows == 1 && file->array.width == file->expected && file->expected > 1) {
        return FAIL_AT(error, drove_stream_name(file->stream), 0,
                       "the labels are one row of %zu values: save them flattened", file->expected);
    }
    if (file->array.width != 1) {
        return FAIL_AT(error, drove_stream_name(file->stream), 0,
                       "each row has %zu values, but a label is one (for one-hot rows, save their "
                       "argmax)",
                       file->array.width);
    }
    return file->array.rows == file->expected || fail_count(file, file->array.rows, error);
}

bool drove_label_file_open(struct label_file *file, const struct read_settings *settings,
                           const char *data_name, size_t rows, drove_error *error)
{
    const char *head = NULL;
    size_t length = 0;

    *file = (struct label_file){.data_name = data_name, .expected = rows};
    file->stream = drove_stream_open(settings->labels_path, error);
    if (file->stream == NULL || !drove_stream_peek(file->stream, 8, &head, &length, error)) {
        return false;
    }

    if (drove_is_idx(head, length)) {
        file->array.stream = file->stream;
        return drove_idx_header(&file->array, error) && start_array(file, error);
    }
    if (drove_is_npy(head, length)) {
        file->array.stream = file->stream;
        return drove_npy_header(&file->array, error) && start_array(file, error);
    }
    return drove_refuse_foreign(file->stream, error) &&
           drove_stream_as_text(file->stream, settings->encoding, error);
}

static bool next_in_array(struct label_file *file, drove_error *error)
{
    const void *row = drove_array_next_row(&file->array, error);

    if (row == NULL) {
        return false;
    }
    drove_array_to_text(&file->array, row, file->number, sizeof file->number);
    file->label = file->number;
    file->length = strlen(file->number);
    file->line = file->array.next_row;
    return true;
}

/* Takes the block's next line as the label, without the blanks around it. */
static void take_line(struct label_file *file)
{
    const char *limit = file->block.text + file->block.length;
    const char *first = skip_mark(file->block.text + file->used, limit);
    const char *end = first;

    while (!is_line_end(*end)) {
        end++;
    }
    file->used = (size_t)(end - file->block.text) + 1;
    file->used += end + 1 < limit && end[0] == '\r' && end[1] == '\n';
    file->line++;

    while (first < end && is_blank(*first)) {
        first++;
    }
    while (first < end && is_blank(end[-1])) {
        end--;
    }
    file->label = first;
    file->length = (size_t)(end - first);
}

/* Passes over empty lines. At the end of the file the label's length is 0. */
static bool next_filled_line(struct label_file *file, drove_error *error)
{
    file->length = 0;
    while (file->length == 0 && (file->used < file->block.length || !file->block.is_last)) {
        if (file->used < file->block.length) {
            take_line(file);
        } else if (drove_block_next(&file->block, file->stream, BLOCK_BYTES, error)) {
            file->used = 0;
        } else {
            return false;
        }
    }
    return true;
}

/* "3,cat" and "0 1 0" would otherwise pass for the names of classes. */
static bool has_several_fields(const char *text, size_t length)
{
    const char *end = text + length;
    float value = 0;
    const char *stop = drove_parse_decimal(text, end, &value);

    if (stop != NULL && stop < end && *stop == ' ') {
        return true;
    }
    return memchr(text, ',', length) != NULL || memchr(text, ';', length) != NULL ||
           memchr(text, '\t', length) != NULL;
}

static bool next_in_text(struct label_file *file, drove_error *error)
{
    if (!next_filled_line(file, error)) {
        return false;
    }
    if (file->length == 0) {
        return fail_count(file, file->count, error);
    }
    file->count++;

    file->is_quoted =
        file->length >= 2 && file->label[0] == '"' && file->label[file->length - 1] == '"';
    if (file->is_quoted) {
        file->label++;
        file->length -= 2;
    } else if (has_several_fields(file->label, file->length)) {
        return FAIL_AT(error, drove_stream_name(file->stream), file->line,
                       "\"%.*s\" has several fields or a decimal comma, but a line takes one label "
                       "(in double quotes, if this is one)",
                       drove_quoted_length(file->label, file->length), file->label);
    }
    return true;
}

bool drove_label_file_next(struct label_file *file, drove_error *error)
{
    return file->array.stream != NULL ? next_in_array(file, error) : next_in_text(file, error);
}

bool drove_label_file_finish(struct label_file *file, drove_error *error)
{
    if (file->array.stream != NULL) {
        return true;
    }
    do {
        if (!next_filled_line(file, error)) {
            return false;
        }
        file->count += file->length > 0;
    } while (file->length > 0);

    return file->count == file->expected || fail_count(file, file->count, error);
}

void drove_label_file_close(struct label_file *file)
{
    drove_array_free(&file->array);
    free(file->block.buffer);
    drove_stream_close(file->stream);
    *file = (struct label_file){0};
}
