#include "store/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#define MANY_ROWS 9000

static const struct {
    const char *path;
    struct read_settings reading;
} inputs[] = {
    {"sparse", {0}},
    {"table", {.weight = "count"}},
    {"table", {.categorical = "age"}},
    {"images", {.labels_path = "labels"}},
    {"images", {.task = TASK_NONE}},
    {"ratings", {.ratings = true, .task = TASK_REGRESS}},
};

enum {
    SPARSE_INPUT,
    TABLE_INPUT,
    RATINGS_INPUT = 5
};

static void pack(const char *input, struct read_settings settings)
{
    drove_error error;

    assert_succeeds(drove_pack(input, &settings, "packed", &error), error);
}

static void pack_input(size_t index, size_t rows)
{
    write_sparse("sparse", rows, 3, 1);
    write_table("table", rows);
    write_images("images", "labels", rows);
    write_ratings("ratings", rows);
    pack(inputs[index].path, inputs[index].reading);
}

static bool admit_all(const struct rows *rows, drove_error *error)
{
    struct mapping *mapping = rows->mapping;

    for (size_t block = 0; block < divide_up(rows->count, mapping->block_rows); block++) {
        mapping->admit(mapping, block);
    }
    return mapping->intact(mapping, error);
}

/* Opens the packed file and uses every block. */
static bool is_accepted(drove_error *error)
{
    const struct read_request request = {.path = "packed", .settings = &(struct read_settings){0}};
    struct dataset data;
    const bool accepted = drove_read(&request, &data, error) && data.rows.mapping != NULL &&
                          admit_all(&data.rows, error);

    drove_dataset_free(&data);
    return accepted;
}

static void assert_same_array(const void *a, const void *b, size_t size)
{
    ck_assert_int_eq(a == NULL, b == NULL);
    ck_assert(a == NULL || b == NULL || memcmp(a, b, size) == 0);
}

/* Frees both. */
static void assert_same_data(struct dataset packed, struct dataset text)
{
    const size_t count = text.rows.count;
    const size_t width = text.rows.layout == LAYOUT_PAIRS ? 2 : text.schema.features;
    const size_t entries = text.rows.starts != NULL ? text.rows.starts[count] : count * width;

    ck_assert(drove_schema_equal(&packed.schema, &text.schema));
    ck_assert_int_eq(packed.rows.layout, text.rows.layout);
    ck_assert_uint_eq(packed.rows.count, count);
    assert_same_array(packed.rows.starts, text.rows.starts, (count + 1) * sizeof(uint64_t));
    assert_same_array(packed.rows.columns, text.rows.columns, entries * sizeof(uint32_t));
    assert_same_array(packed.rows.values, text.rows.values, entries * sizeof(float));
    assert_same_array(packed.rows.bytes, text.rows.bytes, entries);
    assert_same_array(packed.rows.targets, text.rows.targets, count * sizeof(float));
    assert_same_array(packed.rows.weights, text.rows.weights, count * sizeof(float));
    if (text.frequencies != NULL) {
        assert_same_array(packed.frequencies, text.frequencies,
                          text.schema.features * sizeof(uint32_t));
    }
    drove_dataset_free(&packed);
    drove_dataset_free(&text);
}

START_TEST(packed_rows_are_those_of_the_text)
{
    const struct read_settings sharding = {.task = inputs[_i].reading.task, .shard = {1, 2}};
    drove_error error;

    pack_input(_i, MANY_ROWS);

    struct dataset packed = read_data("packed", sharding, NULL);

    ck_assert(!packed.sharded);
    ck_assert_uint_eq(packed.rows.mapping->window_blocks, 0);
    assert_succeeds(admit_all(&packed.rows, &error), error);
    assert_same_data(packed, read_data(inputs[_i].path, inputs[_i].reading, NULL));
}
END_TEST

START_TEST(a_compressed_pipe_can_be_packed)
{
    char path[32];

    write_table("table", 50);

    FILE *pipe = popen("gzip < table", "r");

    snprintf(path, sizeof path, "/dev/fd/%d", fileno(pipe));
    pack(path, (struct read_settings){0});
    ck_assert_int_eq(pclose(pipe), 0);
    assert_same_data(read_data("packed", (struct read_settings){0}, NULL),
                     read_data("table", (struct read_settings){0}, NULL));
}
END_TEST

START_TEST(whole_labels_serve_as_classes_or_as_values)
{
    const enum task tasks[] = {TASK_CLASSIFY, TASK_REGRESS, TASK_NONE};
    const struct read_settings wanted = {.task = tasks[_i % 3]};

    write_sparse("sparse", 50, 4, 1);
    pack("sparse", (struct read_settings){.task = tasks[_i / 3]});
    assert_same_data(read_data("packed", wanted, NULL), read_data("sparse", wanted, NULL));
}
END_TEST

struct tally {
    size_t rows;
    double sum; /* of each entry's column and value, and of each target */
};

static bool add_to_tally(void *context, const struct dataset *batch, drove_error *error)
{
    struct tally *tally = context;
    const struct rows *rows = &batch->rows;

    (void)error;
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
            tally->sum += (rows->columns[at] + 1.0) * rows->values[at];
        }
        tally->sum += rows->targets[row];
    }
    tally->rows += rows->count;
    return true;
}

START_TEST(packed_rows_come_in_the_terms_of_another_schema)
{
    struct heard heard;
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
    struct tally streamed = {0};
    struct tally expected = {0};
    drove_error error;

    write_sparse("training", 5, 2, 7);
    pack_input(SPARSE_INPUT, MANY_ROWS);

    struct dataset training = read_data("training", settings, NULL);
    struct dataset text = read_data("sparse", (struct read_settings){0}, &training.schema);
    struct dataset nothing;
    const struct batch_sink sink = {add_to_tally, &streamed};
    const struct read_request request = {
        .path = "packed", .settings = &settings, .schema = &training.schema, .sink = &sink};

    assert_succeeds(drove_read(&request, &nothing, &error), error);
    add_to_tally(&expected, &text, &error);
    ck_assert_uint_eq(streamed.rows, MANY_ROWS);
    ck_assert_double_eq(streamed.sum, expected.sum);
    assert_contains(heard.text, "3000 rows have a class that the model never saw");
    assert_same_data(read_data("packed", settings, &training.schema), text);
    drove_dataset_free(&nothing);
    drove_dataset_free(&training);
}
END_TEST

START_TEST(a_damaged_block_is_refused_on_first_use_and_alone)
{
    size_t size = 0;
    drove_error error;

    pack_input(SPARSE_INPUT, MANY_ROWS);

    char *bytes = read_bytes("packed", &size);
    const struct range values = find_tensor(bytes, size, "blocks.values");

    bytes[values.first + values.count - 4] ^= 1;
    write_bytes("packed", bytes, size);

    struct dataset data = read_data("packed", (struct read_settings){0}, NULL);
    struct mapping *mapping = data.rows.mapping;
    const size_t last = (MANY_ROWS - 1) / mapping->block_rows;

    ck_assert_uint_gt(last, 1);
    ck_assert(mapping->admit(mapping, last - 1));
    ck_assert(mapping->intact(mapping, &error));
    ck_assert(!mapping->admit(mapping, last));
    ck_assert(!mapping->intact(mapping, &error));
    assert_contains(error.message, "to 9000 do not match their checksum");
    drove_dataset_free(&data);
    free(bytes);
}
END_TEST

START_TEST(every_prefix_and_every_changed_byte_is_refused)
{
    size_t size = 0;
    drove_error error;

    pack_input(SPARSE_INPUT, 3);
    assert_succeeds(is_accepted(&error), error);

    char *bytes = read_bytes("packed", &size);

    for (size_t at = 0; at < size; at++) {
        write_bytes("packed", bytes, at);
        ck_assert_msg(!is_accepted(&error), "a prefix of %zu bytes", at);
        bytes[at] ^= 1;
        write_bytes("packed", bytes, size);
        ck_assert_msg(!is_accepted(&error), "a change at %zu", at);
        bytes[at] ^= 1;
    }
    free(bytes);
}
END_TEST

#define BITS_OF_INFINITY 0x7F800000
#define BITS_OF_NAN 0x7FC00000
#define BITS_OF_THREE 0x40400000
#define BITS_OF_MINUS_ONE 0xBF800000

/* The first two words of the tensor are set. */
static const struct {
    size_t input;
    const char *tensor;
    uint32_t words[2];
    const char *cause;
} forgeries[] = {
    {SPARSE_INPUT, "blocks.columns", {0, 40}, "impossible column or value"},
    {SPARSE_INPUT, "blocks.columns", {39, 39}, "impossible column or value"},
    {SPARSE_INPUT, "blocks.values", {0, BITS_OF_NAN}, "impossible column or value"},
    {SPARSE_INPUT, "starts", {1, 0}, "impossible length"},
    {SPARSE_INPUT, "targets", {0, BITS_OF_THREE}, "impossible target"},
    {SPARSE_INPUT, "frequencies", {0, 0}, "frequencies"},
    {TABLE_INPUT, "blocks.values", {0, BITS_OF_INFINITY}, "impossible column or value"},
    {TABLE_INPUT, "weights", {0, BITS_OF_MINUS_ONE}, "impossible weight"},
    {RATINGS_INPUT, "blocks.columns", {0, 0}, "impossible column or value"},
    {RATINGS_INPUT, "targets", {0, BITS_OF_NAN}, "impossible target"},
};

START_TEST(impossible_rows_are_refused_although_all_checksums_match)
{
    size_t size = 0;
    drove_error error;

    pack_input(forgeries[_i].input, 100);

    char *bytes = read_bytes("packed", &size);
    const struct range columns = find_tensor(bytes, size, "blocks.columns");
    const struct range values = find_tensor(bytes, size, "blocks.values");

    memcpy(bytes + find_tensor(bytes, size, forgeries[_i].tensor).first, forgeries[_i].words,
           sizeof forgeries[_i].words);

    const uint32_t checksum = crc32_z(crc32_z(0, (Bytef *)bytes + columns.first, columns.count),
                                      (Bytef *)bytes + values.first, values.count);

    memcpy(bytes + find_tensor(bytes, size, "block_checksums").first, &checksum, sizeof checksum);
    sign_again(bytes, size);
    write_bytes("packed", bytes, size);
    ck_assert(!is_accepted(&error));
    assert_contains(error.message, forgeries[_i].cause);
    free(bytes);
}
END_TEST

START_TEST(bad_input_leaves_the_old_output)
{
    drove_error error;

    write_text("data", "1 1:1\n2 1:1\n1 1:x\n");
    write_text("packed", "old");
    ck_assert(!drove_pack("data", &(struct read_settings){0}, "packed", &error));
    assert_contains(error.message, "data:3:");

    char *text = read_bytes("packed", NULL);

    ck_assert_str_eq(text, "old");
    free(text);
}
END_TEST

START_TEST(rows_packed_with_another_label_are_not_scored)
{
    const struct read_settings settings = {.label = "b", .drop = "c"};
    struct dataset rows;
    drove_error error;

    write_text("table", "a,b,c\n1,2.5,3.5\n2,4.5,1.5\n");
    pack("table", (struct read_settings){.label = "c"});

    struct dataset training = read_data("table", settings, NULL);
    struct read_request request = {
        .path = "packed", .settings = &settings, .schema = &training.schema};

    ck_assert(!drove_read(&request, &rows, &error));
    assert_contains(error.message, "predicts the column \"b\", but the data has another label");
    request.labels_optional = true;
    assert_succeeds(drove_read(&request, &rows, &error), error);
    drove_dataset_free(&rows);
    drove_dataset_free(&training);
}
END_TEST

TCase *packed_tests(void)
{
    TCase *tests = tcase_create("packed");

    tcase_add_loop_test(tests, packed_rows_are_those_of_the_text, 0, COUNT_OF(inputs));
    tcase_add_test(tests, a_compressed_pipe_can_be_packed);
    tcase_add_loop_test(tests, whole_labels_serve_as_classes_or_as_values, 0, 6);
    tcase_add_test(tests, packed_rows_come_in_the_terms_of_another_schema);
    tcase_add_test(tests, a_damaged_block_is_refused_on_first_use_and_alone);
    tcase_add_test(tests, every_prefix_and_every_changed_byte_is_refused);
    tcase_add_loop_test(tests, impossible_rows_are_refused_although_all_checksums_match, 0,
                        COUNT_OF(forgeries));
    tcase_add_test(tests, bad_input_leaves_the_old_output);
    tcase_add_test(tests, rows_packed_with_another_label_are_not_scored);
    return tests;
}
