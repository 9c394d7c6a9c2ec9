#include "fuzz/harness.h"
#include "fuzz/small_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;
    const struct checkpoint checkpoint = small_run();
    uint8_t *mended = mend_header(bytes, &size);
    drove_error error = {0};
    struct open_checkpoint opened;
    const bool is_read = drove_checkpoint_open(&opened, fill_file(&file, mended, size), &error) &&
                         drove_checkpoint_matches(&opened, checkpoint.options, checkpoint.data) &&
                         drove_checkpoint_read(&opened, checkpoint.parts, checkpoint.part_count);

    REQUIRE(is_read || error.status == DROVE_BAD_INPUT);
    drove_checkpoint_close(&opened);
    free(mended);
    return 0;
}
