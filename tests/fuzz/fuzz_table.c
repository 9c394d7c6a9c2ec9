/* A table is refused or gives sound rows, and the same rows against the schema learnt from it. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct read_settings settings[] = {
        {.format = "csv"},
        {.format = "csv", .task = TASK_NONE},
        {.format = "csv", .label = "1", .categorical = "2"},
        {.format = "csv", .weight = "2"},
        {.format = "csv", .text = "1", .ngrams = 3},
        {.format = "csv", .cross = "all"},
    };
    static struct memory_file file;

    read_twice(fill_file(&file, bytes, size), &settings[size % COUNT_OF(settings)]);
    return 0;
}
