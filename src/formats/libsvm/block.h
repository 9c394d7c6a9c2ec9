/* The grammar of LIBSVM text, one line a row:
 *
 *     [label] [qid:N] index:value ... [# comment]
 */
#ifndef DROVE_FORMATS_LIBSVM_BLOCK_H
#define DROVE_FORMATS_LIBSVM_BLOCK_H

#include "base/sizes.h"
#include "data/entries.h"

struct libsvm_row {
    const char *label; /* in the block's text */
    size_t label_length;
    size_t line; /* how many of the block's lines come before it */
    size_t end;  /* of its entries, which begin where those of the row before end */
};

/* Starts as {0}, and can be filled again and again. */
struct libsvm_block {
    struct libsvm_row *rows;
    size_t row_count;
    uint32_t *ids;
    float *values;
    size_t entry_count;
    size_t lines;

    size_t row_capacity;
    size_t id_capacity;
    size_t value_capacity;
    struct sorting_room sorting_room;
};

static inline struct range libsvm_entries_of(const struct libsvm_block *block, size_t row)
{
    const size_t first = row > 0 ? block->rows[row - 1].end : 0;

    return (struct range){first, block->rows[row].end - first};
}

/* The text ends with a line end. A bad line leaves the rows and lines before it in the block, and
 * its cause in a DROVE_BAD_INPUT that does not yet say where. */
bool drove_libsvm_parse(struct libsvm_block *block, const char *text, size_t length,
                        drove_error *error);

void drove_libsvm_block_free(struct libsvm_block *block);

#endif
