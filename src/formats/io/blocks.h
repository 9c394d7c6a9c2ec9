/* Text in blocks of whole lines, which workers can parse on their own. */
#ifndef DROVE_FORMATS_IO_BLOCKS_H
#define DROVE_FORMATS_IO_BLOCKS_H

#include "formats/io/stream.h"

/* Starts as {0}, and can be filled again and again; free `buffer` afterwards. */
struct text_block {
    const char *text; /* unless it is empty, it ends with a line end, even if the file does not */
    size_t length;
    bool is_last;

    /* Set by the parallel reader. */
    size_t first_line; /* from 1 */
    bool is_faulty;    /* it could not be parsed to its end */

    size_t longest_line; /* unless it is 0, a line that is far longer is cut short */
    char *buffer;
    size_t capacity;
};

/* The stream's next `size` bytes, and the rest of the last line among them. */
bool drove_block_next(struct text_block *block, struct stream *stream, size_t size,
                      drove_error *error);

/* The lines that begin in [offset, offset + size) of a plain file. Any thread may call it. The
 * text has not passed through the stream's decoder, so it is not yet known to be UTF-8. */
bool drove_block_at(struct text_block *block, const struct stream *stream, size_t offset,
                    size_t size, drove_error *error);

/* Adds whole lines to a block whose text starts its buffer, or is empty. */
bool drove_block_append(struct text_block *block, const char *text, size_t length,
                        drove_error *error);

#endif
