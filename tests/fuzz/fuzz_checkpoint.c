#include "fuzz/harness.h"
#include "fuzz/small_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;
    const struct checkpoint checkpoint = small_run();
    uint8_t *mended = mend_header(bytes, &size);
    drove_error error = {0};

    REQUIRE(drove_checkpoint_load(&checkpoint, fill_file(&file, mended, size), &error) ||
            error.status == DROVE_BAD_INPUT);
    free(mended);
    return 0;
}
