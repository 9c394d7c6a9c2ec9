/* Joins the rows that workers parse from their blocks into one data set: the `place` and `store`
 * phases of parallel_reader.h, for rows of any layout. It keeps this rank's shard, and passes
 * batches on to the request's sink if there is one. Rows with texts are never sharded. */
#ifndef DROVE_FORMATS_IO_COLLECTOR_H
#define DROVE_FORMATS_IO_COLLECTOR_H

#include "base/sizes.h"
#include "data/builder.h"
#include "formats/io/blocks.h"
#include "formats/read.h"

/* Where one block's rows go. */
struct placement {
    size_t first_position; /* among all rows of the file */
    struct range rows;     /* those that are kept, in the data set */
    size_t first_entry;
    size_t first_text;
};

/* Starts as {0}, but for the request, the stream and the builder's layout. */
struct collector {
    const struct read_request *request;
    const struct stream *stream;
    struct row_builder builder;
    size_t positions; /* rows of the file so far */
    size_t entries;   /* of the sparse rows in the builder */
};

/* Makes room for the rows that were parsed from `block`. Call it in file order. */
bool drove_collector_place(struct collector *collector, const struct rows *parsed,
                           const struct text_block *block, struct placement *placement,
                           drove_error *error);

/* Any number of workers may store at once. */
void drove_collector_store(const struct collector *collector, const struct rows *parsed,
                           const struct placement *placement);

/* Gives the rows so far to the sink, if there is one. */
bool drove_collector_end_batch(struct collector *collector, drove_error *error);

/* Fails if the file had no rows. */
bool drove_collector_check_rows(const struct collector *collector, drove_error *error);

/* Gives the rows to the request's sink, which must be set, and empties them for the next batch. */
bool drove_deliver(const struct read_request *request, struct rows *rows, drove_error *error);

#endif
