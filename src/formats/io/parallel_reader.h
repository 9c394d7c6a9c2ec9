/* Reads text on a team of workers, in rounds of one block of lines a worker:
 *
 *     fetch    each worker reads its block, checks that it is UTF-8 and counts its lines;
 *     align    the leader numbers the lines, and joins records that two blocks share;
 *     parse    each worker parses its block into memory of its own;
 *     place    the leader takes the blocks in file order, and gives each its place in the result;
 *     store    each worker copies what it parsed to that place, while it is still in its cache.
 *
 * Only the leader sees what came before a block, and it does little for each. So neither the result
 * nor the first error depends on the number of workers. The text is never in memory as a whole. */
#ifndef DROVE_FORMATS_IO_PARALLEL_READER_H
#define DROVE_FORMATS_IO_PARALLEL_READER_H

#include "formats/io/blocks.h"
#include "formats/read.h"

/* What a format does in each phase. `worker` says whose block it is. */
struct text_parser {
    /* NULL if every line is a record. Else the length of the text up to the end of its last whole
     * record; `continues` says that it starts inside one. The rest is moved to the next block. */
    size_t (*whole_records)(const void *context, const char *text, size_t length, bool continues);

    /* 0, or a number of bytes past which `parse` refuses a record, and so need not see all of it.
     */
    size_t longest_record;

    bool (*parse)(void *context, size_t worker, const struct text_block *block, drove_error *error);

    /* Also called after `parse` has failed, for the rows above the fault: its own error is then
     * the earlier of the two. */
    bool (*place)(void *context, size_t worker, const struct text_block *block, drove_error *error);

    /* NULL if there is nothing to store. */
    void (*store)(void *context, size_t worker);

    /* NULL, or called between teams after every few blocks, so that it may start a team itself. */
    bool (*end_batch)(void *context, drove_error *error);
};

struct reading_plan {
    size_t workers;
    size_t block_bytes;
};

/* As many workers as the settings allow and the file can keep busy. */
struct reading_plan drove_plan_reading(const struct stream *stream,
                                       const struct read_settings *settings);

/* Reads a stream that stands at its start and is in text mode. */
bool drove_read_in_parallel(struct stream *stream, struct reading_plan plan,
                            const struct text_parser *parser, void *context, drove_error *error);

#endif
