#include "base/random.h"
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLEAN "1 1:0.5 7:-2\n-1 3:4\n1\n"
#define RANDOM_ROWS 400

/* Blocks of a few bytes put a boundary at every place in a line. Naming an encoding makes the
 * loader read a stream, as it does for a pipe, and not the file in place. */
static const struct read_settings ways[] = {
    {0},
    {.threads = 1, .block_bytes = 1},
    {.threads = 2, .block_bytes = 31},
    {.threads = 3, .block_bytes = 5},
    {.threads = 7, .block_bytes = 97},
    {.threads = 64, .block_bytes = 101},
    {.threads = 1, .block_bytes = 1, .encoding = "UTF-8"},
    {.threads = 3, .block_bytes = 13, .encoding = "UTF-8"},
    {.threads = 64, .block_bytes = 101, .encoding = "UTF-8"},
};

START_TEST(files_as_they_are_found_read_like_the_clean_one)
{
    static const char *const forms[] = {
        CLEAN,
        "1 1:0.5 7:-2\r\n-1 3:4\r\n1\r\n",
        "1 1:0.5 7:-2\r-1 3:4\r1\r",
        "\xEF\xBB\xBF+1 1:0.5 7:-2\n-1 3:4\n1",
        "\n \t\n  1\t1:0.5   7:-2 \n\n-1 3:4\t\n1 \n\n",
        "# für 9:9\n1 1:0.5 7:-2 # 8:1\n#\n-1 3:4#x\n1#y\n",
        "1 1:0.5 7:-2\n\xEF\xBB\xBF-1 3:4\n\xEF\xBB\xBF# joined\n1\n",
        "1 qid:4 1:0.5 7:-2\n-1 qid:4 3:4\n1 qid:5\n",
        "1 7:-2 1:0.5\n-1 3:4\n1\n",
        "1 1:0.5 2:0 7:-2\n-1 3:4 9:-0.0\n1 5:0\n",
        "+1 01:5e-1 000000000000000000000007:-2.\n-1.0 3:+4E0\n1e0\n",
    };

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_text("data", forms[i]);
        assert_reads_as("data", &ways[_i], NULL, CLEAN);
    }
}

START_TEST(the_first_bad_line_is_named_under_any_line_end)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    static const char *const faults[][2] = {
        {"1 2:1 5:1 2:0", "the index 2 occurs twice"},
        {"1 2:1 2:1", "the index 2 occurs twice"},
        {"1 4294967296:1", "\"4294967296:1\" has an index that is not"},
        {"1 18446744073709551617:1", "\"18446744073709551617:1\" has an index that is not"},
        {"1 -2:1", "\"-2:1\" has an index that is not"},
        {"1 2:0,5", "\"2:0,5\" has a comma"},
        {"1 2:nan", "\"2:nan\" has a value that is not a finite number"},
        {"1 2:1e39", "\"2:1e39\" has a value that is not a finite number"},
        {"1 2:0x1", "\"2:0x1\" has a value that is not a number"},
        {"1 2: 1", "\"2:\" has no value"},
        {"1 2", "\"2\" is not an index:value pair"},
        {"2:1 3:1", "the label is missing"},
        {"1,2 3:1", "\"1,2\" has a comma"},
        {"1 2:1 # \xE9", "this is not UTF-8 text"},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *end = ends[(i + (size_t)_i) % COUNT_OF(ends)];
        char text[256];

        snprintf(text, sizeof text, "1 1:1 2:1 3:1%s%s# note%s%s%s0 1:x 2:1%s", end, end, end,
                 faults[i][0], end, end);
        write_text("data", text);
        snprintf(text, sizeof text, "data:4: %s", faults[i][1]);
        assert_read_fails("data", &ways[_i], NULL, text);
    }
}

/* The text of the rows that `shard` keeps, as rows_as_text prints them. Ids are small and huge. */
static char *random_rows(struct shard shard)
{
    char *text = calloc(RANDOM_ROWS, 256);
    size_t length = 0;

    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        const uint64_t key = random_bits(3, row);
        size_t id = 0;

        if (shard.count != 0 && row % shard.count != shard.index) {
            continue;
        }
        length += (size_t)sprintf(text + length, "%zu", row * 3 / RANDOM_ROWS);
        for (size_t i = 0; i < random_below(key, 0, 9); i++) {
            id += random_below(key, 1 + i, 30) << (i < 4 ? 0 : 24);
            length += (size_t)sprintf(text + length, " %zu:%zu.5", id++, i);
        }
        text[length++] = '\n';
    }
    return text;
}

static void assert_ranked_by_frequency(const struct dataset *dataset, const char *text)
{
    const uint32_t *ids = dataset->schema.ids;
    const uint32_t *frequencies = dataset->frequencies;

    for (size_t column = 0; column < dataset->schema.features; column++) {
        char entry[16];
        size_t count = 0;

        snprintf(entry, sizeof entry, " %u:", ids[column]);
        for (const char *at = strstr(text, entry); at != NULL; at = strstr(at + 1, entry)) {
            count++;
        }
        ck_assert_uint_eq(frequencies[column], count);
        ck_assert(column == 0 || frequencies[column - 1] > count ||
                  (frequencies[column - 1] == count && ids[column - 1] < ids[column]));
    }
}

START_TEST(rows_and_columns_do_not_depend_on_the_workers)
{
    char *text = random_rows((struct shard){0});

    write_text("data", text);

    struct dataset dataset = read_dataset("data", &ways[_i], NULL);

    assert_rows(&dataset.schema, &dataset.rows, text);
    assert_ranked_by_frequency(&dataset, text);
    drove_dataset_free(&dataset);
    free(text);
}

START_TEST(frequencies_go_past_what_a_byte_counts)
{
    FILE *file = fopen("data", "w");

    for (int row = 0; row < 3000; row++) {
        fprintf(file, "%d 3:1 %d:1 5000000:1\n", row % 2, row < 256 ? 70000 : 900);
    }
    fclose(file);

    struct dataset dataset = read_dataset("data", &ways[_i], NULL);

    ck_assert_uint_eq(dataset.schema.features, 4);
    ck_assert_mem_eq(dataset.schema.ids, ((uint32_t[]){3, 5000000, 900, 70000}),
                     4 * sizeof(uint32_t));
    ck_assert_mem_eq(dataset.frequencies, ((uint32_t[]){3000, 3000, 2744, 256}),
                     4 * sizeof(uint32_t));
    drove_dataset_free(&dataset);
}

START_TEST(a_rank_keeps_its_rows_and_learns_the_whole_schema)
{
    char *text = random_rows((struct shard){0});
    struct read_settings settings = ways[2 + _i];

    write_text("data", text);
    settings.shard = (struct shard){.index = (size_t)_i, .count = 3};

    struct dataset whole = read_dataset("data", NULL, NULL);
    struct dataset part = read_dataset("data", &settings, NULL);
    char *expected = random_rows(settings.shard);

    ck_assert(part.sharded && !whole.sharded);
    ck_assert(drove_schema_equal(&part.schema, &whole.schema));
    ck_assert_mem_eq(part.frequencies, whole.frequencies, whole.schema.features * sizeof(uint32_t));
    assert_rows(&part.schema, &part.rows, expected);
    drove_dataset_free(&whole);
    drove_dataset_free(&part);
    free(expected);
    free(text);
}

START_TEST(with_more_ranks_than_rows_every_rank_learns_the_same_schema)
{
    static const char *const parts[] = {"1 1:0.5 7:-2\n", "-1 3:4\n", "1\n", "", ""};
    const struct read_settings settings = {.shard = {(size_t)_i, COUNT_OF(parts)}};

    write_text("data", CLEAN);

    struct dataset part = read_dataset("data", &settings, NULL);

    assert_rows(&part.schema, &part.rows, parts[_i]);
    ck_assert_str_eq(classes_as_text(&part.schema), "-1 1 ");
    ck_assert_uint_eq(part.schema.features, 3);
    ck_assert_mem_eq(part.schema.ids, ((uint32_t[]){1, 3, 7}), 3 * sizeof(uint32_t));
    drove_dataset_free(&part);
}

/* The writer's pieces end inside lines. */
START_TEST(a_named_pipe_and_standard_input_read_like_a_file)
{
    int status = 0;

    ck_assert_int_eq(mkfifo("pipe", 0600), 0);

    char *text = random_rows((struct shard){0});
    const pid_t writer = fork();

    if (writer == 0) {
        FILE *pipe = fopen("pipe", "wb");

        for (size_t i = 0; text[i] != '\0'; i++) {
            fputc(text[i], pipe);
            if (i % 50 == 0) {
                fflush(pipe);
            }
        }
        _exit(fclose(pipe) != 0);
    }
    if (_i == 1) {
        ck_assert_ptr_nonnull(freopen("pipe", "rb", stdin));
    }
    assert_reads_as(_i == 0 ? "pipe" : "-", &ways[4], NULL, text);
    ck_assert(waitpid(writer, &status, 0) == writer && status == 0);
    free(text);
}

START_TEST(standard_input_is_read_from_where_it_stands)
{
    write_text("data", "a title\n" CLEAN);
    ck_assert_ptr_nonnull(freopen("data", "rb", stdin));
    ck_assert_int_eq(lseek(STDIN_FILENO, 8, SEEK_SET), 8);
    assert_reads_as("-", NULL, NULL, CLEAN);
}

/* Far enough from the end of the text for the fast path, which must hand each of them over. */
START_TEST(odd_entries_among_plain_ones_are_not_misread)
{
    static const char *const entries[][2] = {
        {"5:1.5e1", " 5:15"},       {"5:12.5", " 5:12.5"}, {"5:0.000000005", " 5:5e-09"},
        {"5:+1.", " 5:1"},          {"5:-.5", " 5:-0.5"},  {"5:-0.00", ""},
        {"000000005:1\t ", " 5:1"},
    };
    static const char *const faults[] = {"2:1", "5:1.2.3", "5:1:1", ":1", "5:-", "5:1x", "5::1"};
    const char *form = "1 1:1 2:1%s%s 7:1 8:1\n0 11:1 12:1 13:1 14:1 15:1\n";
    char text[128];
    char expected[128];

    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        snprintf(text, sizeof text, form, " ", entries[i][0]);
        snprintf(expected, sizeof expected, form, "", entries[i][1]);
        write_text("data", text);
        assert_reads_as("data", NULL, NULL, expected);
    }
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        snprintf(text, sizeof text, form, " ", faults[i]);
        write_text("data", text);
        assert_read_fails("data", NULL, NULL, "data:1: ");
    }
}

START_TEST(a_sink_gets_every_row_in_order)
{
    char *text = random_rows((struct shard){0});
    size_t batches = 0;

    write_text("data", text);

    struct dataset model = read_dataset("data", NULL, NULL);
    char *streamed = streamed_as_text(
        (struct read_request){.path = "data", .settings = &ways[_i], .schema = &model.schema},
        &batches);

    ck_assert_int_eq(strcmp(streamed, text), 0);
    ck_assert(ways[_i].block_bytes == 0 || batches > 1);
    drove_dataset_free(&model);
    free(streamed);
    free(text);
}

START_TEST(a_line_may_be_long_and_in_any_order)
{
    const unsigned count = 20000;
    char *rising = calloc(count, 16);
    char *falling = calloc(count, 16);
    size_t up = (size_t)sprintf(rising, "0\n1");
    size_t down = (size_t)sprintf(falling, "0\n1");

    for (unsigned i = 0; i < count; i++) {
        up += (size_t)sprintf(rising + up, " %u:%u", i * 200000, 1 + i % 9);
        down += (size_t)sprintf(falling + down, " %u:%u", (count - 1 - i) * 200000,
                                1 + (count - 1 - i) % 9);
    }
    rising[up] = '\n';
    write_text("data", falling);

    assert_reads_as("data", &(struct read_settings){.threads = 3, .block_bytes = 4096}, NULL,
                    rising);
    assert_reads_as("data", &ways[7], NULL, rising);
    free(rising);
    free(falling);
}

START_TEST(against_a_schema_new_features_are_ignored_and_labels_may_be_absent)
{
    struct heard heard;
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
    size_t batches = 0;

    write_text("train", CLEAN);
    write_text("test", "1 0:9 3:1 4294967295:9\n-1 7:2\n");
    write_text("unlabelled", "3:1\n1:2 7:2\n");

    struct dataset model = read_dataset("train", NULL, NULL);

    assert_reads_as("test", &settings, &model.schema, "1 3:1\n-1 7:2\n");
    ck_assert_uint_eq(heard.count, 1);
    assert_contains(heard.text, "test: ignored 2 values");
    assert_read_fails("unlabelled", NULL, &model.schema, "unlabelled:1: the label is missing");

    char *streamed = streamed_as_text((struct read_request){.path = "unlabelled",
                                                            .settings = &settings,
                                                            .schema = &model.schema,
                                                            .labels_optional = true},
                                      &batches);

    ck_assert_str_eq(streamed, " 3:1\n 1:2 7:2\n");
    drove_dataset_free(&model);
    free(streamed);
}

START_TEST(a_file_with_nothing_to_learn_from_is_refused)
{
    const struct read_settings settings = {.format = "libsvm"};

    write_text("data", "# only a note\n\n");
    assert_read_fails("data", &settings, NULL, "data: the file has no rows");
    write_text("data", "1 1:0\n0\n");
    assert_read_fails("data", &settings, NULL, "no row has a feature");
}

TCase *libsvm_tests(void)
{
    TCase *tests = tcase_create("libsvm");

    tcase_add_loop_test(tests, files_as_they_are_found_read_like_the_clean_one, 0, COUNT_OF(ways));
    tcase_add_loop_test(tests, the_first_bad_line_is_named_under_any_line_end, 0, COUNT_OF(ways));
    tcase_add_loop_test(tests, rows_and_columns_do_not_depend_on_the_workers, 0, COUNT_OF(ways));
    tcase_add_loop_test(tests, a_rank_keeps_its_rows_and_learns_the_whole_schema, 0, 4);
    tcase_add_loop_test(tests, with_more_ranks_than_rows_every_rank_learns_the_same_schema, 0, 5);
    tcase_add_loop_test(tests, a_named_pipe_and_standard_input_read_like_a_file, 0, 2);
    tcase_add_test(tests, standard_input_is_read_from_where_it_stands);
    tcase_add_test(tests, odd_entries_among_plain_ones_are_not_misread);
    tcase_add_loop_test(tests, a_sink_gets_every_row_in_order, 0, COUNT_OF(ways));
    tcase_add_test(tests, a_line_may_be_long_and_in_any_order);
    tcase_add_test(tests, against_a_schema_new_features_are_ignored_and_labels_may_be_absent);
    tcase_add_test(tests, a_file_with_nothing_to_learn_from_is_refused);
    tcase_add_loop_test(tests, frequencies_go_past_what_a_byte_counts, 0, COUNT_OF(ways));
    return tests;
}
