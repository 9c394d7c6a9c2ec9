/* Ratings give the same outcome in one block, where every id is new and no line takes the quick
 * way, as line by line, and against the schema learnt from them. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;
    const char *path = fill_file(&file, bytes, size);
    const struct read_settings whole = {.format = "ratings", .block_bytes = size + 1};
    const struct read_settings cut = {.format = "ratings", .block_bytes = 1 + size / 16};
    struct dataset expected;
    struct dataset found;
    const bool is_read = read_soundly(path, &whole, NULL, &expected);

    REQUIRE(read_soundly(path, &cut, NULL, &found) == is_read);
    if (is_read) {
        require_same_rows(&expected, &found);
        drove_dataset_free(&found);
        REQUIRE(read_soundly(path, &cut, &expected.schema, &found));
        require_same_rows(&expected, &found);
    }
    drove_dataset_free(&expected);
    drove_dataset_free(&found);
    return 0;
}
