/* Writing a file so that a failure, or a kill at any moment, leaves the old one whole.
 *
 * The bytes go to a temporary file beside the target, which replaces it on commit. A target that
 * is a pipe or a device is written through instead, since a rename would destroy it. */
#ifndef DROVE_BASE_OUTPUT_H
#define DROVE_BASE_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct output {
    FILE *file; /* write here; commit finds any write that failed */
    const char *path;
    char *target;    /* path with symbolic links followed */
    char *temporary; /* NULL when writing through */
};

/* "-" is standard output. `path` must outlive the output. */
bool drove_output_open(struct output *output, const char *path, drove_error *error);

/* Flushes, syncs and renames. The output is closed whether or not that succeeds. */
bool drove_output_commit(struct output *output, drove_error *error);

/* Closes the output and leaves the target alone. Harmless on {0} and after a commit. */
void drove_output_abandon(struct output *output);

/* Whether `path` could be written, found without changing it: call before long work. */
bool drove_output_probe(const char *path, drove_error *error);

/* TMPDIR, or /tmp. */
const char *drove_temporary_folder(void);

/* A nameless file for data on its way to `path`, or NULL with errno set. It lies beside the target
 * where that is a file, since the temporary folder is often small, or in memory. */
FILE *drove_output_scratch(const char *path);

#endif
