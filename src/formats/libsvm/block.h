/* The grammar of LIBSVM text, one line a row:
 *
 *     [label] [qid:N] index:value ... [# comment]
 */
#ifndef DROVE_FORMATS_LIBSVM_BLOCK_H
#define DROVE_FORMATS_LIBSVM_BLOCK_H

#include "data/builder.h"
#include "data/entries.h"
#include "formats/io/blocks.h"
#include "formats/labels/labels.h"

/* Set the first four and leave the rest 0. It can be filled again and again. */
struct libsvm_block {
    const char *path;
    struct labels *labels;
    size_t worker;
    struct row_builder builder; /* sparse rows with targets, whose columns are the file's ids */

    bool starts_with_label; /* whether the first row has one */
    struct sorting_room sorting_room;
};

/* A bad line leaves the rows above it in the block. */
bool drove_libsvm_parse(struct libsvm_block *block, const struct text_block *text,
                        drove_error *error);

void drove_libsvm_block_free(struct libsvm_block *block);

#endif
