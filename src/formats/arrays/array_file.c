#include "formats/arrays/array_file.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "data/dataset.h"
#include "machine/memory_limit.h"

#include <string.h>

/* A column-major file takes one read for each column of a chunk, so its chunks are larger. */
#define CHUNK_BYTES ((size_t)256 << 10)
#define COLUMN_MAJOR_CHUNK_BYTES ((size_t)8 << 20)

static size_t row_bytes(const struct array_file *array)
{
    return array->width * array->item_bytes;
}

static bool fail_truncated(const struct array_file *array, drove_error *error)
{
    return FAIL_AT(error, drove_stream_name(array->stream), 0,
                   "the file is truncated: its header promises %zu rows of %zu values (%.0f bytes)",
                   array->rows, array->width, (double)array->rows * (double)row_bytes(array));
}

static bool fail_too_long(const struct array_file *array, drove_error *error)
{
    return FAIL_AT(error, drove_stream_name(array->stream), 0,
                   "the file goes on after the %zu rows of %zu values that its header promises",
                   array->rows, array->width);
}

static bool check_shape(struct array_file *array, drove_error *error)
{
    const char *name = drove_stream_name(array->stream);
    double width = 1;

    for (size_t i = 1; i < array->dimensions; i++) {
        width *= (double)array->shape[i];
    }
    if (array->dimensions == 0 || array->shape[0] == 0 || width == 0) {
        return FAIL_AT(error, name, 0, "the array is empty: it has no rows, or no values in them");
    }
    if (array->shape[0] > MAX_ROWS || width > (double)MAX_WIDTH) {
        return FAIL_AT(error, name, 0,
                       "the array has %zu rows of %.0f values; the limits are %zu and %zu",
                       array->shape[0], width, MAX_ROWS, MAX_WIDTH);
    }
    array->rows = array->shape[0];
    array->width = (size_t)width;
    array->column_major &= array->width > 1;
    return true;
}

/* The size of a plain file exposes a wrong header before anything is allocated. */
static bool check_size(const struct array_file *array, drove_error *error)
{
    const size_t size = drove_stream_size(array->stream);
    const size_t data_bytes = size - smaller(size, array->header_bytes);

    if (data_bytes / row_bytes(array) < array->rows) {
        return fail_truncated(array, error);
    }
    return data_bytes == array->rows * row_bytes(array) || fail_too_long(array, error);
}

bool drove_array_start(struct array_file *array, drove_error *error)
{
    size_t skipped = 0;

    if (!check_shape(array, error) ||
        (array->column_major && !drove_stream_spool(array->stream, error)) ||
        (drove_stream_plain_file(array->stream) >= 0 && !check_size(array, error))) {
        return false;
    }

    const size_t usual = array->column_major ? COLUMN_MAJOR_CHUNK_BYTES : CHUNK_BYTES;

    array->chunk_capacity = clamp(usual / row_bytes(array), 1, array->rows);

    const size_t bytes = larger(array->chunk_capacity * row_bytes(array), array->header_bytes);

    if (!drove_memory_require((double)bytes, "one row of the data", error)) {
        return false;
    }
    array->chunk = drove_allocate(bytes, 1, error);
    array->column =
        drove_allocate(array->column_major ? array->chunk_capacity : 0, array->item_bytes, error);
    return array->chunk != NULL && array->column != NULL &&
           drove_stream_read(array->stream, array->chunk, array->header_bytes, &skipped, error);
}

static bool read_row_major(struct array_file *array, drove_error *error)
{
    const size_t bytes = array->chunk_rows * row_bytes(array);
    const char *ahead = NULL;
    size_t length = 0;

    if (!drove_stream_read(array->stream, array->chunk, bytes, &length, error)) {
        return false;
    }
    if (length < bytes) {
        return fail_truncated(array, error);
    }
    if (array->chunk_first + array->chunk_rows < array->rows) {
        return true;
    }

    /* Looking past the end also makes a decompressor verify its checksum. */
    return drove_stream_peek(array->stream, 1, &ahead, &length, error) &&
           (length == 0 || fail_too_long(array, error));
}

/* In a column-major file the first dimension varies fastest. */
static size_t position_in_row(const struct array_file *array, size_t column_in_file)
{
    size_t position = 0;

    for (size_t i = 1; i < array->dimensions; i++) {
        position = position * array->shape[i] + column_in_file % array->shape[i];
        column_in_file /= array->shape[i];
    }
    return position;
}

static bool read_column_major(struct array_file *array, drove_error *error)
{
    const size_t item = array->item_bytes;

    for (size_t column = 0; column < array->width; column++) {
        const size_t offset =
            array->header_bytes + (column * array->rows + array->chunk_first) * item;
        char *first = array->chunk + position_in_row(array, column) * item;
        size_t length = 0;

        if (!drove_stream_read_at(array->stream, offset, array->column, array->chunk_rows * item,
                                  &length, error)) {
            return false;
        }
        if (length < array->chunk_rows * item) {
            return fail_truncated(array, error);
        }
        for (size_t row = 0; row < array->chunk_rows; row++) {
            memcpy(first + row * row_bytes(array), array->column + row * item, item);
        }
    }
    return true;
}

static void reverse_each_item(char *items, size_t count, size_t item_bytes)
{
    for (char *item = items; item < items + count * item_bytes; item += item_bytes) {
        for (size_t low = 0, high = item_bytes - 1; low < high; low++, high--) {
            const char byte = item[low];

            item[low] = item[high];
            item[high] = byte;
        }
    }
}

const void *drove_array_next_row(struct array_file *array, drove_error *error)
{
    if (array->next_row == array->chunk_first + array->chunk_rows) {
        array->chunk_first = array->next_row;
        array->chunk_rows = smaller(array->chunk_capacity, array->rows - array->next_row);
        if (!(array->column_major ? read_column_major : read_row_major)(array, error)) {
            return NULL;
        }
        if (array->item_bytes > 1 &&
            array->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) {
            reverse_each_item(array->chunk, array->chunk_rows * array->width, array->item_bytes);
        }
    }
    return array->chunk + (array->next_row++ - array->chunk_first) * row_bytes(array);
}

void drove_array_free(struct array_file *array)
{
    free(array->chunk);
    free(array->column);
    array->chunk = NULL;
    array->column = NULL;
}
