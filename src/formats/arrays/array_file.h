/* An array of numbers in a file, as IDX and NPY store it. The first dimension counts rows, and
 * the others are flattened into a row with the last one varying fastest. */
#ifndef DROVE_FORMATS_ARRAYS_ARRAY_FILE_H
#define DROVE_FORMATS_ARRAYS_ARRAY_FILE_H

#include "formats/io/stream.h"

#define MAX_DIMENSIONS 8

enum number_kind {
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_FLOAT,
};

struct array_file {
    struct stream *stream;

    /* From the header. */
    size_t header_bytes;
    size_t dimensions;
    size_t shape[MAX_DIMENSIONS];
    enum number_kind kind;
    size_t item_bytes; /* 1, 2, 4 or 8 */
    bool big_endian;
    bool column_major;
    bool is_image; /* unsigned bytes that stand for byte / 255 */
    bool is_uint8; /* unsigned bytes that may: NPY's, but not its bools */

    /* Set by drove_array_start. */
    size_t rows;
    size_t width;

    size_t next_row;
    char *chunk; /* some rows, from `chunk_first` on */
    size_t chunk_first;
    size_t chunk_rows;
    size_t chunk_capacity;
    char *column; /* one column of a chunk, if the file is column-major */
};

/* By the first bytes of a file. */
bool drove_is_idx(const char *head, size_t length);
bool drove_is_npy(const char *head, size_t length);

/* Each fills in the header's fields of an array that has only its stream, without using up any of
 * the stream. */
bool drove_idx_header(struct array_file *array, drove_error *error);
bool drove_npy_header(struct array_file *array, drove_error *error);

/* Checks the shape, and goes to the first row. */
bool drove_array_start(struct array_file *array, drove_error *error);

/* The items of the next row, in this machine's byte order and valid until the next call; NULL
 * after a failure. With the last row it checks that the file ends there. */
const void *drove_array_next_row(struct array_file *array, drove_error *error);

/* A value too large for a float becomes infinite. */
void drove_array_to_floats(const struct array_file *array, const void *row, float *values);

/* The first item of a row, with all the digits that it has. */
void drove_array_to_text(const struct array_file *array, const void *row, char *text, size_t size);

/* Leaves the stream open. */
void drove_array_free(struct array_file *array);

#endif
