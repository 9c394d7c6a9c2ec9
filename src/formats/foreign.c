#include "formats/foreign.h"

#include "base/sizes.h"

#include <string.h>

#define HEAD_BYTES ((size_t)64 << 10)

static const struct {
    size_t offset;
    const char *magic;
    const char *advice;
} kinds[] = {
    {0, "PK\x03\x04", "a zip archive, a workbook or an .npz: unpack it, or save it as CSV"},
    {257, "ustar", "a tar archive: unpack it"},
    {0, "7z\xBC\xAF", "a 7z archive: unpack it"},
    {0, "Rar!\x1A", "a RAR archive: unpack it"},
    {0, "\x04\x22\x4D\x18", "compressed with lz4: decompress it, or use gzip, bzip2, xz or zstd"},
    {0, "\x1F\x8B\x08", "compressed twice: decompress it once"},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook: save it as CSV"},
    {0, "PAR1\x15", "a Parquet file: save it as CSV or NPY"},
    {0, "ARROW1", "an Arrow or Feather file: save it as CSV or NPY"},
    {0, "\x89HDF", "an HDF5 file: save it as CSV or NPY"},
    {0, "MATLAB ", "a MATLAB file: save it as CSV or NPY"},
    {0, "SQLite format", "an SQLite database: save a table as CSV"},
    {0, "\x80\x04\x95", "a Python pickle: save it as CSV or NPY"},
    {0, "\x80\x05\x95", "a Python pickle: save it as CSV or NPY"},
};

bool drove_refuse_foreign(struct stream *stream, drove_error *error)
{
    const char *head = NULL;
    size_t length = 0;

    if (!drove_stream_peek(stream, HEAD_BYTES, &head, &length, error)) {
        return false;
    }

    /* All of them have a zero byte, and a text that happens to begin like one has none. */
    const bool is_binary = length > 0 && memchr(head, 0, length) != NULL;

    for (size_t i = 0; is_binary && i < COUNT_OF(kinds); i++) {
        const size_t size = strlen(kinds[i].magic);

        if (length >= kinds[i].offset + size &&
            memcmp(head + kinds[i].offset, kinds[i].magic, size) == 0) {
            return FAIL_AT(error, drove_stream_name(stream), 0, "this is %s", kinds[i].advice);
        }
    }
    return true;
}
