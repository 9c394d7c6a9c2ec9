/* The file that --labels names: an IDX or NPY array, or text with one label a line. */
#ifndef DROVE_FORMATS_LABELS_LABEL_FILE_H
#define DROVE_FORMATS_LABELS_LABEL_FILE_H

#include "formats/arrays/array_file.h"
#include "formats/io/blocks.h"
#include "formats/read.h"

struct label_file {
    /* The latest label, and its line or position from 1. */
    const char *label;
    size_t length;
    size_t line;
    bool is_quoted;

    struct stream *stream;
    const char *data_name;
    size_t expected;
    size_t count;

    struct array_file array; /* with no stream if the file is text */
    char number[32];

    struct text_block block;
    size_t used; /* of the block */
};

/* The file must hold one label for each of the `rows` rows in `data_name`. Close it even if this
 * fails. */
bool drove_label_file_open(struct label_file *file, const struct read_settings *settings,
                           const char *data_name, size_t rows, drove_error *error);

bool drove_label_file_next(struct label_file *file, drove_error *error);

/* After the last row's label: checks that no more follow. */
bool drove_label_file_finish(struct label_file *file, drove_error *error);

/* Harmless on {0}. */
void drove_label_file_close(struct label_file *file);

#endif
