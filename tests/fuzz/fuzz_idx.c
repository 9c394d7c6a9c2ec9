#include "formats/format.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;

    if (drove_idx_format.recognises((const char *)bytes, size, NULL)) {
        read_twice(fill_file(&file, bytes, size), &(struct read_settings){.task = TASK_NONE});
    }
    return 0;
}
