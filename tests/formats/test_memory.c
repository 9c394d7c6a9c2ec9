/* What reading takes of memory. */
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)
#define ROWS ((size_t)1 << 18)

/* Each takes more than 64 bytes in memory. */
#define SPARSE_ROW " 1:1 2:1 3:1 4:1 5:1 6:1 7:1 8:1\n"
#define DENSE_ROW "0123456789abcdefghij"

static size_t peak_bytes(void)
{
    struct rusage usage;

    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return (size_t)usage.ru_maxrss * 1024;
}

static void write_sparse_rows(size_t rows)
{
    FILE *file = fopen("data", "wb");

    for (size_t row = 0; row < rows; row++) {
        fputs(row % 2 == 0 ? "0" SPARSE_ROW : "1" SPARSE_ROW, file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* IDX, of signed bytes. */
static void write_dense_rows(size_t rows)
{
    const uint32_t header[] = {htobe32(0x902), htobe32(rows), htobe32(strlen(DENSE_ROW))};
    FILE *file = fopen("data", "wb");

    fwrite(header, sizeof header, 1, file);
    for (size_t row = 0; row < rows; row++) {
        fputs(DENSE_ROW, file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

static const struct {
    void (*write)(size_t rows);
    struct read_settings settings;
} files[] = {
    {write_sparse_rows, {.block_bytes = 8192}},
    {write_sparse_rows, {.block_bytes = 8192, .encoding = "UTF-8"}},
    {write_dense_rows, {.block_bytes = 8192, .task = TASK_NONE}},
};

struct watcher {
    size_t rows;
    size_t early_peak;
};

static bool watch(void *context, const struct dataset *batch, drove_error *error)
{
    struct watcher *watcher = context;

    (void)error;
    if (watcher->rows < ROWS / 8) {
        watcher->early_peak = peak_bytes();
    }
    watcher->rows += batch->rows.count;
    return true;
}

/* To keep the rows would take more than 16 MB. */
START_TEST(streaming_takes_no_more_memory_at_the_end_than_early_on)
{
    struct watcher watcher = {0};
    struct dataset rest;
    drove_error error;

    files[_i].write(2);

    struct dataset model = read_dataset("data", &files[_i].settings, NULL);
    const struct read_request request = {.path = "data",
                                         .settings = &files[_i].settings,
                                         .schema = &model.schema,
                                         .sink = &(struct batch_sink){watch, &watcher}};

    files[_i].write(ROWS);
    assert_succeeds(drove_read(&request, &rest, &error), error);
    ck_assert_uint_eq(watcher.rows, ROWS);
    ck_assert_uint_lt(peak_bytes() - watcher.early_peak, 2 * MEGABYTE);
    drove_dataset_free(&model);
}

/* The part is read first, since a peak never falls. */
START_TEST(a_rank_holds_only_its_part)
{
    struct read_settings settings = files[_i].settings;

    settings.shard = (struct shard){.index = 1, .count = 64};
    files[_i].write(ROWS);

    const size_t at_first = peak_bytes();
    struct dataset part = read_dataset("data", &settings, NULL);
    const size_t with_part = peak_bytes();
    struct dataset whole = read_dataset("data", &files[_i].settings, NULL);

    ck_assert_uint_eq(part.rows.count, ROWS / 64);
    ck_assert_uint_lt(2 * (with_part - at_first), peak_bytes() - with_part);
    drove_dataset_free(&part);
    drove_dataset_free(&whole);
}

/* Lets the process map `bytes` more than it has now. Returns the limit as it was. */
static struct rlimit allow_only(size_t bytes)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];
    struct rlimit old;

    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    fclose(file);
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &old), 0);

    const size_t mapped = strtoull(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);

    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){mapped + bytes, old.rlim_max}), 0);
    return old;
}

/* The file's length is a hole, whose zero bytes would be an error if the reading got that far. */
START_TEST(a_file_that_cannot_fit_is_refused_by_its_first_rows)
{
    write_sparse_rows(4000);
    ck_assert_int_eq(truncate("data", 1000000000), 0);

    const struct rlimit old = allow_only(500 * MEGABYTE);

    assert_read_fails("data", &files[0].settings, NULL,
                      "not enough memory: the data would take 2.3 GB");
    setrlimit(RLIMIT_AS, &old);
}

TCase *memory_tests(void)
{
    TCase *tests = tcase_create("memory");

    tcase_add_loop_test(tests, streaming_takes_no_more_memory_at_the_end_than_early_on, 0,
                        COUNT_OF(files));
    tcase_add_loop_test(tests, a_rank_holds_only_its_part, 0, COUNT_OF(files));
    tcase_add_test(tests, a_file_that_cannot_fit_is_refused_by_its_first_rows);
    return tests;
}
