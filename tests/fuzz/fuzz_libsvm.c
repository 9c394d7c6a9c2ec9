/* LIBSVM text gives the same outcome however it is cut into blocks, in place or as a stream,
 * and with tabs for spaces, which keep it off the fast path. */
#include "formats/format.h"
#include "fuzz/harness.h"

static const char *fill_with_tabs(struct memory_file *file, const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size + 1);

    for (size_t i = 0; i < size; i++) {
        copy[i] = bytes[i] == ' ' ? '\t' : bytes[i];
    }
    fill_file(file, copy, size);
    free(copy);
    return file->path;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;
    static struct memory_file twin;
    const char *path = fill_file(&file, bytes, size);
    const struct read_settings whole = {.format = "libsvm", .block_bytes = size + 1};
    const struct read_settings cut = {.format = "libsvm",
                                      .block_bytes = 1 + size / 8,
                                      .encoding = size % 2 == 0 ? "UTF-8" : NULL};
    struct dataset expected;
    struct dataset found;
    const bool is_read = read_soundly(fill_with_tabs(&twin, bytes, size), &whole, NULL, &expected);

    REQUIRE(read_soundly(path, &cut, NULL, &found) == is_read);
    if (is_read) {
        require_same_rows(&expected, &found);
        drove_dataset_free(&found);
        REQUIRE(read_soundly(path, &cut, &expected.schema, &found));
        require_same_rows(&expected, &found);
    }
    drove_dataset_free(&expected);
    drove_dataset_free(&found);

    if (memchr(bytes, 0, size) == NULL) {
        drove_libsvm_format.recognises((const char *)bytes, size, &(struct read_request){0});
    }
    return 0;
}
