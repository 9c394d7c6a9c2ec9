/* The checkpoint file: named arrays, and what a run must match to go on from them. */
#ifndef DROVE_STORE_CHECKPOINT_FILE_H
#define DROVE_STORE_CHECKPOINT_FILE_H

#include "formats/safetensors/safetensors.h"

/* The part that only a checkpoint from between two full-batch passes has. */
#define FINISH_WEIGHTS "finish.weights"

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

struct open_checkpoint {
    struct safetensors file;
    bool is_of_finish;
};

/* Later failures go to the same error. Close the file also after a failure; twice does no harm. */
bool drove_checkpoint_open(struct open_checkpoint *checkpoint, const char *path,
                           drove_error *error);
void drove_checkpoint_close(struct open_checkpoint *checkpoint);

/* A file of other data or options is refused with the difference. */
bool drove_checkpoint_matches(const struct open_checkpoint *checkpoint, const struct facts *options,
                              const struct facts *data);

/* Fills the parts' values. */
bool drove_checkpoint_read(struct open_checkpoint *checkpoint, const struct checkpoint_part *parts,
                           size_t count);

#endif
