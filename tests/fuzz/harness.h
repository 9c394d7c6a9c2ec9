/* What the fuzz targets share. A target fails by a sanitizer's report, or by REQUIRE. */
#ifndef DROVE_TESTS_FUZZ_HARNESS_H
#define DROVE_TESTS_FUZZ_HARNESS_H

#include "base/sizes.h"
#include "formats/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition) \
    ((condition)           \
         ? (void)0         \
         : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))

/* A file in memory, which has a path. Starts as {0}, and can be filled again and again. */
struct memory_file {
    int descriptor;
    char path[32];
};

/* Returns the path. */
const char *fill_file(struct memory_file *file, const void *bytes, size_t size);

/* A copy of a safetensors file whose header is padded, and has the right length before it, so that
 * a mutation may change that length. For the caller to free. */
uint8_t *mend_header(const uint8_t *bytes, size_t *size);

/* Requires all that a trainer takes on trust of the rows in `range`. */
void require_sound_rows(const struct dataset *dataset, struct range range);

void require_same_rows(const struct dataset *a, const struct dataset *b);

/* Either the file is refused with a message, which leaves {0}, or its rows are sound. */
bool read_soundly(const char *path, const struct read_settings *settings,
                  const struct schema *schema, struct dataset *dataset);

/* As in training and then scoring on one file: it must read the same against its own schema. */
void read_twice(const char *path, const struct read_settings *settings);

#endif
