/* IDX and NPY. The items are written out as bytes, so that no test depends on this machine's order.
 */
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#define BYTES(literal) literal, sizeof(literal) - 1

#define IMAGES     \
    "\0\0\x08\x03" \
    "\0\0\0\x03"   \
    "\0\0\0\x01"   \
    "\0\0\0\x02"   \
    "\0\xFF\x01\x02\x03\x04"
#define IMAGE_LABELS \
    "\0\0\x08\x01"   \
    "\0\0\0\x03"     \
    "\x07\x02\x07"
#define IMAGE_ROWS "7 0/255 255/255\n2 1/255 2/255\n7 3/255 4/255\n"

static const struct read_settings unlabelled = {.task = TASK_NONE};
static const struct read_settings labelled = {.labels_path = "labels"};

static void write_npy_header(FILE *file, int version, const char *literal)
{
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(literal), 0);
    if (version > 1) {
        fprintf(file, "%c%c", 0, 0);
    }
    fputs(literal, file);
}

static void write_npy(const char *path, const char *type, const char *order, const char *shape,
                      const char *items, size_t size)
{
    FILE *file = fopen(path, "wb");
    char literal[128];

    snprintf(literal, sizeof literal, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }  \n",
             type, order, shape);
    write_npy_header(file, 1, literal);
    fwrite(items, 1, size, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void compress_file(const char *path)
{
    size_t size = 0;
    char *bytes = read_bytes(path, &size);
    gzFile file = gzopen(path, "wb");

    gzwrite(file, bytes, (unsigned)size);
    ck_assert_int_eq(gzclose(file), Z_OK);
    free(bytes);
}

static const struct {
    const char *type;
    const char *items;
    size_t size;
    const char *row;
} types[] = {
    {"|b1", BYTES("\1\0"), " 1 0\n"},
    {"|u1", BYTES("\xFF\2"), " 255 2\n"},
    {"|i1", BYTES("\xFF\2"), " -1 2\n"},
    {"<u2", BYTES("\xFE\xFF\1\0"), " 65534 1\n"},
    {">i2", BYTES("\xFF\xFE\1\0"), " -2 256\n"},
    {">u4", BYTES("\x80\0\0\0\0\0\0\3"), " 2.14748e+09 3\n"},
    {"<i4", BYTES("\xFD\xFF\xFF\xFF\3\0\0\0"), " -3 3\n"},
    {"<u8", BYTES("\0\0\0\0\0\0\0\x80\4\0\0\0\0\0\0\0"), " 9.22337e+18 4\n"},
    {">i8", BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\4"), " -9.22337e+18 4\n"},
    {"<f2", BYTES("\0\xBE\1\0"), " -1.5 5.96046e-08\n"},
    {"<f4", BYTES("\0\0\xC0\x3F\0\0\0\xC0"), " 1.5 -2\n"},
    {">f4", BYTES("\x3F\xC0\0\0\xC0\0\0\0"), " 1.5 -2\n"},
    {">f8", BYTES("\x3F\xF8\0\0\0\0\0\0\xC0\0\0\0\0\0\0\0"), " 1.5 -2\n"},
};

START_TEST(npy_numbers_keep_their_values)
{
    write_npy("data", types[_i].type, "False", "1, 2", types[_i].items, types[_i].size);
    assert_reads_as("data", &unlabelled, NULL, types[_i].row);
}

START_TEST(column_major_arrays_read_like_row_major_ones)
{
    const char *rows = " 0 1 2 3 4 5\n 6 7 8 9 10 11\n";

    write_npy("data", "|u1", "False", "2, 2, 3", BYTES("\0\1\2\3\4\5\6\7\10\11\12\13"));
    assert_reads_as("data", &unlabelled, NULL, rows);
    write_npy("data", "|u1", "True", "2, 2, 3", BYTES("\0\6\3\11\1\7\4\12\2\10\5\13"));
    assert_reads_as("data", &unlabelled, NULL, rows);
    compress_file("data");
    assert_reads_as("data", &unlabelled, NULL, rows);
}

START_TEST(an_array_of_several_chunks_keeps_its_order)
{
    const size_t rows = 1100;
    const size_t width = 1000;
    const size_t size = 8 * rows * width;
    char *items = calloc(size, 1);
    size_t right = 0;

    for (size_t i = 0; i < rows * width; i++) {
        items[8 * i] = (char)(i % 127);
    }
    write_npy("data", "<i8", _i == 0 ? "False" : "True", "1100, 1000", items, size);

    struct dataset dataset = read_dataset("data", &unlabelled, NULL);

    for (size_t i = 0; i < rows * width; i++) {
        const size_t in_file = _i == 0 ? i : i % width * rows + i / width;

        right += dataset.rows.values[i] == (float)(in_file % 127);
    }
    ck_assert_uint_eq(right, rows * width);
    drove_dataset_free(&dataset);
    free(items);
}

START_TEST(npy_headers_of_any_version_and_key_order_are_read)
{
    FILE *file = fopen("data", "wb");

    write_npy_header(file, _i, "{\"shape\":(2L,),\"fortran_order\":False,\"descr\":\"|u1\"}\n");
    fputs("\1\2", file);
    fclose(file);
    assert_reads_as("data", &unlabelled, NULL, " 1\n 2\n");
}

static const struct {
    const char *type;
    const char *shape;
    const char *items;
    size_t size;
    const char *message;
} bad_arrays[] = {
    {"|O", "1,", BYTES("x"), "pickled"},
    {"<U3", "1,", BYTES("x"), "holds text"},
    {"<c8", "1,", BYTES("x"), "type is not"},
    {"|u1", "", BYTES("x"), "empty"},
    {"|u1", "0, 3", BYTES(""), "empty"},
    {"|u1", "-1,", BYTES("x"), "malformed"},
    {"|u1", "2, 2", BYTES("123"), "truncated"},
    {"|u1", "2, 2", BYTES("12345"), "goes on after"},
    {"|u1", "1, 4294967296, 4294967296", BYTES("x"), "limits"},
    {"<f4", "2, 1", BYTES("\0\0\0\0\0\0\xC0\x7F"), "data:2: value 1 of this row is nan"},
    {">f8", "1, 1", BYTES("\x7E\0\0\0\0\0\0\0"), "data:1: value 1 of this row is too large"},
};

START_TEST(bad_arrays_are_refused_plain_or_compressed)
{
    write_npy("data", bad_arrays[_i].type, "False", bad_arrays[_i].shape, bad_arrays[_i].items,
              bad_arrays[_i].size);
    assert_read_fails("data", &unlabelled, NULL, bad_arrays[_i].message);
    compress_file("data");
    assert_read_fails("data", &unlabelled, NULL, bad_arrays[_i].message);
}

START_TEST(a_header_that_promises_petabytes_is_refused_with_the_size)
{
    write_npy("data", "<f4", "False", "4000000000, 100000", BYTES("x"));
    assert_read_fails("data", &unlabelled, NULL, "truncated");
    compress_file("data");
    assert_read_fails("data", &unlabelled, NULL, "1600000.0 GB");
}

START_TEST(every_prefix_of_an_idx_file_is_refused)
{
    for (size_t length = 4; length < sizeof IMAGES - 1; length++) {
        write_bytes("data", IMAGES, length);
        assert_read_fails("data", &unlabelled, NULL, "truncated");
    }
}

START_TEST(idx_numbers_other_than_bytes_keep_their_values)
{
    write_bytes("data", BYTES("\0\0\x0B\x02"
                              "\0\0\0\x01"
                              "\0\0\0\x02"
                              "\xFF\xFE\x01\0"));
    assert_reads_as("data", &unlabelled, NULL, " -2 256\n");
}

START_TEST(labels_may_be_idx_npy_or_text)
{
    write_bytes("data", BYTES(IMAGES));
    write_bytes("labels", BYTES(IMAGE_LABELS));
    assert_reads_as("data", &labelled, NULL, IMAGE_ROWS);
    compress_file("labels");
    assert_reads_as("data", &labelled, NULL, IMAGE_ROWS);
    write_npy("labels", "<f2", "True", "3, 1", BYTES("\0\x47\0\x40\0\x47"));
    assert_reads_as("data", &labelled, NULL, IMAGE_ROWS);
    write_text("labels", "\xEF\xBB\xBF"
                         "7.0\r\n 2 \r\n\r\n\xEF\xBB\xBF\"7\"");
    assert_reads_as("data", &labelled, NULL, IMAGE_ROWS);
}

START_TEST(labels_that_do_not_fit_the_rows_are_refused)
{
    static const char *const faults[][2] = {
        {"1\n2\n", "labels: there are 2 labels, but data has 3 rows"},
        {"y\n1\n2\n1\n", "takes no header"},
        {"0,a\n1,b\n2,a\n", "labels:1: \"0,a\" has several fields"},
        {"0 1\n1 0\n0 1\n", "labels:1: \"0 1\" has several fields"},
        {"1\r\n\r\n2\r\ninf\r\n", "labels:4: the label \"inf\""},
        {"", "there are 0 labels"},
    };

    write_bytes("data", BYTES(IMAGES));
    assert_read_fails("data", NULL, NULL, "--labels");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("labels", faults[i][0]);
        assert_read_fails("data", &labelled, NULL, faults[i][1]);
    }
    write_npy("labels", "|u1", "False", "3, 2", BYTES("\0\1\1\0\0\1"));
    assert_read_fails("data", &labelled, NULL, "one-hot");
    write_npy("labels", "|u1", "False", "1, 3", BYTES("\0\1\1"));
    assert_read_fails("data", &labelled, NULL, "flattened");
    write_bytes("labels", BYTES("PK\3\4\0\0"));
    assert_read_fails("data", &labelled, NULL, "labels: this is a zip archive");
    write_npy("labels", "|u1", "False", "2,", BYTES("\0\1"));
    assert_read_fails("data", &labelled, NULL, "there are 2 labels");
}

START_TEST(a_rank_keeps_its_rows_of_an_array)
{
    static const char *const parts[] = {"7 0/255 255/255\n7 3/255 4/255\n", "2 1/255 2/255\n", ""};
    const struct read_settings settings = {.labels_path = "labels", .shard = {(size_t)_i, 2}};

    write_bytes("data", BYTES(IMAGES));
    write_bytes("labels", BYTES(IMAGE_LABELS));

    struct dataset part = read_dataset("data", &settings, NULL);

    ck_assert_str_eq(classes_as_text(&part.schema), "2 7 ");
    assert_rows(&part.schema, &part.rows, parts[_i]);
    drove_dataset_free(&part);
}

START_TEST(an_array_is_streamed_against_a_schema_of_its_width)
{
    struct read_settings settings = {.labels_path = "labels", .block_bytes = 4};
    size_t batches = 0;

    write_bytes("data", BYTES(IMAGES));
    write_bytes("labels", BYTES(IMAGE_LABELS));

    struct dataset model = read_dataset("data", &labelled, NULL);
    const struct read_request request = {
        .path = "data", .settings = &settings, .schema = &model.schema, .labels_optional = true};
    char *with_labels = streamed_as_text(request, &batches);

    settings.labels_path = NULL;

    char *without = streamed_as_text(request, &batches);

    ck_assert_str_eq(with_labels, IMAGE_ROWS);
    ck_assert_str_eq(without, " 0/255 255/255\n 1/255 2/255\n 3/255 4/255\n");
    ck_assert_uint_eq(batches, 2);
    assert_read_fails("labels", &labelled, &model.schema, "have 1 value, but the model takes 2");
    drove_dataset_free(&model);
    free(with_labels);
    free(without);
}

START_TEST(the_same_pixels_read_the_same_or_are_refused)
{
    write_bytes("images", BYTES(IMAGES));
    write_npy("bytes", "|u1", "False", "1, 2", BYTES("\0\xFF"));
    write_npy("shorts", "<i2", "False", "1, 2", BYTES("\0\0\xFF\0"));
    write_npy("floats", "<f4", "False", "1, 2", BYTES("\0\0\0\x3F\0\0\x80\x3F"));
    write_npy("bools", "|b1", "False", "1, 2", BYTES("\0\1"));

    struct dataset pixels = read_dataset("images", &unlabelled, NULL);
    struct dataset numbers = read_dataset("bytes", &unlabelled, NULL);

    assert_reads_as("bytes", &unlabelled, &pixels.schema, " 0/255 255/255\n");
    assert_reads_as("floats", &unlabelled, &pixels.schema, " 0.5 1\n");
    assert_reads_as("bools", &unlabelled, &pixels.schema, " 0 1\n");
    assert_read_fails("shorts", &unlabelled, &pixels.schema, "is 255: divide the pixels by 255");
    assert_read_fails("images", &unlabelled, &numbers.schema, "perhaps on another scale");
    drove_dataset_free(&pixels);
    drove_dataset_free(&numbers);
}

TCase *grid_tests(void)
{
    TCase *tests = tcase_create("grid");

    tcase_add_loop_test(tests, npy_numbers_keep_their_values, 0, COUNT_OF(types));
    tcase_add_test(tests, column_major_arrays_read_like_row_major_ones);
    tcase_add_loop_test(tests, an_array_of_several_chunks_keeps_its_order, 0, 2);
    tcase_add_loop_test(tests, npy_headers_of_any_version_and_key_order_are_read, 1, 4);
    tcase_add_loop_test(tests, bad_arrays_are_refused_plain_or_compressed, 0, COUNT_OF(bad_arrays));
    tcase_add_test(tests, a_header_that_promises_petabytes_is_refused_with_the_size);
    tcase_add_test(tests, every_prefix_of_an_idx_file_is_refused);
    tcase_add_test(tests, idx_numbers_other_than_bytes_keep_their_values);
    tcase_add_test(tests, labels_may_be_idx_npy_or_text);
    tcase_add_test(tests, labels_that_do_not_fit_the_rows_are_refused);
    tcase_add_loop_test(tests, a_rank_keeps_its_rows_of_an_array, 0, 3);
    tcase_add_test(tests, an_array_is_streamed_against_a_schema_of_its_width);
    tcase_add_test(tests, the_same_pixels_read_the_same_or_are_refused);
    return tests;
}
