/* The checkpoint file: named arrays, and what a run must match to go on from them. */
#ifndef DROVE_STORE_CHECKPOINT_FILE_H
#define DROVE_STORE_CHECKPOINT_FILE_H

#include "base/facts.h"

#include <stdint.h>

enum part_type {
    PART_FLOATS,
    PART_DOUBLES,
    PART_INT64S,
};

struct checkpoint_part {
    const char *name;
    enum part_type type;
    size_t count;
    void *values;
};

struct checkpoint {
    const struct facts *options;
    const struct facts *data; /* sizes and a fingerprint of the rows */
    const struct checkpoint_part *parts;
    size_t part_count;
    bool needs_version_2;
};

/* A failure, or a kill, leaves the old file whole. */
bool drove_checkpoint_save(const struct checkpoint *checkpoint, const char *path,
                           drove_error *error);

/* Fills the parts' values. A file of other data or options is refused with the difference. */
bool drove_checkpoint_load(const struct checkpoint *checkpoint, const char *path,
                           drove_error *error);

#endif
