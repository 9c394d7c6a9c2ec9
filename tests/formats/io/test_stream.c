#include "config.h"

#include "formats/io/stream.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

#define ROOM ((size_t)1 << 20)

static char contents[ROOM];
static drove_error error;

/* Reads the rest into `contents`, in pieces both smaller and larger than the stream's buffers. */
static bool read_rest(struct stream *stream)
{
    size_t total = 0;

    for (size_t piece = 7;; piece = piece == 7 ? 70001 : 7) {
        size_t length = 0;

        if (!drove_stream_read(stream, contents + total, piece, &length, &error)) {
            return false;
        }
        total += length;
        contents[total] = '\0';
        if (length < piece) {
            return true;
        }
    }
}

static bool read_as(const char *path, bool is_text, const char *encoding)
{
    struct stream *stream = drove_stream_open(path, &error);
    const bool done = stream != NULL &&
                      (!is_text || drove_stream_as_text(stream, encoding, &error)) &&
                      read_rest(stream);

    drove_stream_close(stream);
    return done;
}

/* Numbered lines with characters of two, three and four bytes. */
static char *sample_text(size_t lines)
{
    char *text = calloc(lines + 1, 24);

    for (size_t i = 0, length = 0; i < lines; i++) {
        length += (size_t)sprintf(text + length, "%zu é€𝄞\r\n", i * i);
    }
    return text;
}

static void append_gzip(const char *path, const char *text)
{
    gzFile file = gzopen(path, "ab");

    ck_assert_int_ge(gzputs(file, text), 0);
    ck_assert_int_eq(gzclose(file), Z_OK);
}

#ifdef HAVE_LIBARCHIVE
static const char *const methods[] = {"gzip", "bzip2", "xz", "zstd"};

static void append_compressed(const char *path, const char *method, const char *text)
{
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    FILE *file = fopen(path, "ab");

    archive_entry_set_filetype(entry, AE_IFREG);
    ck_assert_int_eq(archive_write_add_filter_by_name(archive, method), ARCHIVE_OK);
    archive_write_set_format_raw(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_FILE(archive, file);
    archive_write_header(archive, entry);
    archive_write_data(archive, text, strlen(text));
    ck_assert_int_eq(archive_write_free(archive), ARCHIVE_OK);
    archive_entry_free(entry);
    fclose(file);
}
#else
static const char *const methods[] = {"gzip"};

static void append_compressed(const char *path, const char *method, const char *text)
{
    (void)method;
    append_gzip(path, text);
}
#endif

START_TEST(compressed_parts_are_known_by_content_and_joined)
{
    char *text = sample_text(10000);

    append_compressed("data", methods[_i], text);
    append_compressed("data", methods[_i], "the end");

    assert_succeeds(read_as("data", true, NULL), error);
    ck_assert_int_eq(strncmp(contents, text, strlen(text)), 0);
    ck_assert_str_eq(contents + strlen(text), "the end");
    free(text);
}

START_TEST(zeros_after_gzip_are_padding)
{
    size_t size = 0;

    append_gzip("data", "one\n");
    free(read_bytes("data", &size));
    ck_assert_int_eq(truncate("data", (off_t)size + 100000), 0);
    assert_succeeds(read_as("data", true, NULL), error);
    ck_assert_str_eq(contents, "one\n");
}

#ifdef HAVE_LIBZSTD
/* The sixth byte asks for a window of 2^28 bytes, as `zstd --long=28` does. */
START_TEST(zstd_may_have_a_long_window)
{
    static const char frame[] = "\x28\xB5\x2F\xFD\x04\x90\x41\x00\x00one two\n\x1F\xA2\x20\xB4";

    write_bytes("data", frame, sizeof frame - 1);
    assert_succeeds(read_as("data", true, NULL), error);
    ck_assert_str_eq(contents, "one two\n");
}
#endif

START_TEST(every_truncation_is_refused)
{
    size_t first_part = 0;
    size_t size = 0;

    append_compressed("data", methods[_i], "the first part\n");
    free(read_bytes("data", &first_part));
    append_compressed("data", methods[_i], "the second part\n");

    char *bytes = read_bytes("data", &size);

    for (size_t length = 10; length < size; length++) {
        write_bytes("cut", bytes, length);
        if (length != first_part) {
            ck_assert_msg(!read_as("cut", false, NULL), "%zu of %zu bytes", length, size);
            assert_contains(error.message, "truncated");
        }
    }
    free(bytes);
}

START_TEST(an_altered_byte_is_refused_or_changes_nothing)
{
    size_t size = 0;

    /* libarchive writes zstd without the checksum that the zstd program adds. */
    if (strcmp(methods[_i], "zstd") == 0) {
        static const char with_checksum[] =
            "\x28\xB5\x2F\xFD\x04\x58\x41\x00\x00\x6F\x6E\x65\x20\x74\x77\x6F\x0A\x1F\xA2\x20"
            "\xB4\x28\xB5\x2F\xFD\x04\x58\x31\x00\x00\x74\x68\x72\x65\x65\x0A\xD7\x06\xFD\x28";

        write_bytes("data", with_checksum, sizeof with_checksum - 1);
    } else {
        append_compressed("data", methods[_i], "one two\n");
        append_compressed("data", methods[_i], "three\n");
    }

    char *bytes = read_bytes("data", &size);

    assert_succeeds(read_as("data", false, NULL), error);
    for (size_t at = 10; at < size; at++) {
        bytes[at] ^= 0x10;
        write_bytes("altered", bytes, size);
        bytes[at] ^= 0x10;
        ck_assert_msg(!read_as("altered", false, NULL) || strcmp(contents, "one two\nthree\n") == 0,
                      "%s, byte %zu of %zu: %s", methods[_i], at, size, contents);
    }
    free(bytes);
}

START_TEST(a_named_encoding_is_converted_and_its_mark_dropped)
{
    write_text("latin", "caf\xE9 \x80\n");
    assert_succeeds(read_as("latin", true, "windows-1252"), error);
    ck_assert_str_eq(contents, "café €\n");

    write_bytes("wide",
                "\xFF\xFE"
                "a\0\xE9\0",
                6);
    assert_succeeds(read_as("wide", true, "utf-16le"), error);
    ck_assert_str_eq(contents, "aé");

    ck_assert(!read_as("wide", true, "no-such-encoding"));
    ck_assert_int_eq(error.status, DROVE_BAD_OPTION);
}

START_TEST(other_bytes_are_refused_at_their_line)
{
    static const char *const endings[] = {"\xE9 x",
                                          "\xE2\x82",
                                          "\xC0\x80",
                                          "\xED\xA0\x80",
                                          "\xF4\x90\x80\x80",
                                          "\xF8\x88\x80\x80\x80",
                                          ""};
    char *text = sample_text(10000);
    const size_t length = strlen(text);

    /* The empty ending stands for its terminator, a zero byte. */
    memcpy(text + length, endings[_i], strlen(endings[_i]) + 1);
    write_bytes("data", text, length + larger(strlen(endings[_i]), 1));

    ck_assert(!read_as("data", true, NULL));
    assert_contains(error.message, "data:10001: ");
    assert_contains(error.message, endings[_i][0] != '\0' ? "not UTF-8" : "zero byte");
    free(text);
}

START_TEST(a_compressed_pipe_can_be_kept_and_read_twice)
{
    const char *head = NULL;
    size_t size = 0;
    int ends[2];

    append_gzip("data", "caf\xE9\n");

    char *bytes = read_bytes("data", &size);

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, size), size);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);

    struct stream *stream = drove_stream_open("-", &error);

    ck_assert_str_eq(drove_stream_name(stream), "standard input");
    ck_assert_int_eq(drove_stream_plain_file(stream), -1);
    assert_succeeds(drove_stream_as_text(stream, "latin1", &error) &&
                        drove_stream_peek(stream, 3, &head, &size, &error) &&
                        drove_stream_keep(stream, &error),
                    error);
    for (int pass = 0; pass < 2; pass++) {
        assert_succeeds(read_rest(stream) && drove_stream_rewind(stream, &error), error);
        ck_assert_str_eq(contents, "café\n");
    }
    drove_stream_close(stream);
    free(bytes);
}

START_TEST(a_missing_file_and_a_folder_are_named)
{
    ck_assert(!read_as("absent", false, NULL));
    assert_contains(error.message, "absent: cannot open: No such file");
    ck_assert(!read_as(".", false, NULL));
    assert_contains(error.message, "directory");
}

TCase *stream_tests(void)
{
    TCase *tests = tcase_create("stream");

    tcase_add_loop_test(tests, compressed_parts_are_known_by_content_and_joined, 0,
                        COUNT_OF(methods));
    tcase_add_loop_test(tests, every_truncation_is_refused, 0, COUNT_OF(methods));
    tcase_add_loop_test(tests, an_altered_byte_is_refused_or_changes_nothing, 0, COUNT_OF(methods));
    tcase_add_test(tests, a_named_encoding_is_converted_and_its_mark_dropped);
    tcase_add_loop_test(tests, other_bytes_are_refused_at_their_line, 0, 7);
    tcase_add_test(tests, a_compressed_pipe_can_be_kept_and_read_twice);
    tcase_add_test(tests, a_missing_file_and_a_folder_are_named);
    tcase_add_test(tests, zeros_after_gzip_are_padding);
#ifdef HAVE_LIBZSTD
    tcase_add_test(tests, zstd_may_have_a_long_window);
#endif
    return tests;
}
