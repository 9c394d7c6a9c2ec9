/* The state of reading one LIBSVM file. */
#ifndef DROVE_FORMATS_LIBSVM_LOADER_H
#define DROVE_FORMATS_LIBSVM_LOADER_H

#include "data/builder.h"
#include "data/id_map.h"
#include "formats/io/blocks.h"
#include "formats/labels/labels.h"
#include "formats/libsvm/block.h"
#include "machine/team.h"

enum fault {
    NO_FAULT,
    FAULT_IN_FULL,   /* the lane's error says all */
    FAULT_IN_LINE,   /* it says all but where, which is after the lines that were parsed */
    FAULT_NOT_UTF8,  /* in that same line */
    FAULT_ZERO_BYTE, /* likewise */
};

/* What one worker holds. */
struct lane {
    struct text_block text;
    struct libsvm_block parsed;
    struct id_map tally;
    size_t unseen_values;
    enum fault fault;
    drove_error error; /* long, which also keeps neighbouring lanes off each other's cache lines */

    /* Set by `place`. */
    size_t first_position; /* of its rows, among those of the file */
    size_t first_entry;    /* in the data set */
};

struct loader {
    const struct read_request *request;
    struct stream *stream;
    bool in_place; /* workers read a plain file themselves; else one reads the stream for all */
    size_t block_bytes;
    struct lane *lanes;
    size_t lane_count;

    struct id_map columns;
    struct labels *labels;
    struct row_builder builder;

    size_t blocks; /* placed so far, as are the next three */
    size_t lines;
    size_t positions;
    size_t entries;
    size_t batch_ends_at; /* a number of blocks */
    bool ended;
    bool failed;
    drove_error *error;
};

/* With one worker a lane. */
static inline bool run_team(struct loader *loader, void (*work)(const struct member *, void *))
{
    const struct team_job job = {.workers = loader->lane_count, .work = work, .context = loader};

    return drove_team_run(&job, loader->error) && !loader->failed;
}

/* Puts every row into the builder, or gives it to the request's sink. Without a schema the
 * entries hold ids, which the lanes have tallied. */
bool drove_libsvm_read_rows(struct loader *loader);

#endif
