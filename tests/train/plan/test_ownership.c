/* Who owns which columns of a sparse step. */
#include "support/support.h"
#include "train/plan/ownership.h"
#include "train/reduce/panels.h"

#define ROWS 100000
#define COLUMNS 300000
#define BATCH 512

static const struct tensor weights = {.rows = COLUMNS, .width = 1};
static const size_t teams[] = {1, 2, 3, 7, 64, 192};

/* Zipf's law, as in text: the first 40 columns are in every row. */
static struct profile text_profile(struct pool *pool)
{
    uint32_t *frequencies = drove_pool_take(pool, COLUMNS, sizeof *frequencies);
    struct profile profile = {.rows = ROWS, .frequencies = frequencies};

    for (size_t j = 0; j < COLUMNS; j++) {
        frequencies[j] = (uint32_t)smaller((size_t)40 * ROWS / (j + 1), ROWS);
        profile.entries += frequencies[j];
    }
    return profile;
}

START_TEST(each_column_has_one_owner)
{
    drove_error error;
    struct pool pool = {.error = &error};
    const struct profile profile = text_profile(&pool);
    const struct ownership ownership =
        drove_share_columns(&profile, &weights, BATCH, teams[_i], &pool);
    size_t next = 0;

    ck_assert_uint_eq(ownership.owners, teams[_i]);
    for (size_t worker = 0; worker < teams[_i]; worker++) {
        const struct range own = owned_columns(ownership, worker);
        size_t misplaced = 0;

        ck_assert_uint_eq(own.first, next);
        for (; next < own.first + own.count; next++) {
            misplaced += owner_of(ownership, (uint32_t)next) != worker;
        }
        ck_assert_uint_eq(misplaced, 0);
        ck_assert_uint_gt(own.count, 0);
    }
    ck_assert_uint_eq(next, COLUMNS);
    drove_pool_free(&pool);
}

/* Columns that are alike are shared evenly, be they one or hundreds for each worker. */
START_TEST(used_columns_are_shared_evenly_down_to_single_ones)
{
    const size_t workers = teams[_i / 2];
    const size_t each = _i % 2 == 0 ? 1 : 4096 / workers;
    drove_error error;
    struct pool pool = {.error = &error};
    uint32_t *frequencies = drove_pool_take_zeroed(&pool, COLUMNS, sizeof *frequencies);
    const struct profile profile = {ROWS, ROWS * each * workers, .frequencies = frequencies};

    for (size_t j = 0; j < each * workers; j++) {
        frequencies[j] = ROWS;
    }

    const struct ownership ownership =
        drove_share_columns(&profile, &weights, BATCH, workers, &pool);

    for (size_t worker = 0; worker < workers; worker++) {
        const double even = (double)(worker * each);

        ck_assert_double_eq_tol((double)owned_columns(ownership, worker).first, even,
                                0.5 + even / 128);
    }
    drove_pool_free(&pool);
}

START_TEST(a_small_batch_has_no_more_buckets_than_entries)
{
    drove_error error;
    struct pool pool = {.error = &error};
    const struct profile profile = text_profile(&pool);
    const struct ownership ownership = drove_share_columns(&profile, &weights, 2, 192, &pool);

    ck_assert_double_le((double)ownership.owners * 192, 2 * entries_per_row(&profile));
    ck_assert_uint_eq(owned_columns(ownership, 191).count, 0);
    ck_assert_uint_eq(owner_of(ownership, COLUMNS - 1), ownership.owners - 1);
    drove_pool_free(&pool);
}

/* What a worker computes of a hidden layer, in a batch of 50. */
static struct stretch stretch_of(size_t index, size_t workers, size_t units)
{
    const struct model model = {.layers = 2, .widths = {784, units, 10}};
    const struct plan plan = {.model = &model, .workers = workers};

    return drove_stretch_of_outputs(&(struct worker){.plan = &plan, .index = index}, 0, 50);
}

START_TEST(workers_cover_a_layer_once)
{
    static const size_t teams[] = {2, 3, 7, 64};

    for (size_t units = 66; units < 400; units += 17) {
        size_t next_grain = 0;
        size_t outputs = 0;

        for (size_t index = 0; index < teams[_i]; index++) {
            struct stretch stretch = stretch_of(index, teams[_i], units);
            struct block block;

            ck_assert_uint_eq(stretch.grains.first, next_grain);
            next_grain += stretch.grains.count;
            while (drove_next_block(&stretch, &block)) {
                outputs += block.rows.count * block.columns.count;
            }
        }
        ck_assert_uint_eq(outputs, 50 * units);
    }
}

START_TEST(no_worker_takes_a_sliver_of_a_panel)
{
    for (size_t index = 0; index < 2; index++) {
        struct stretch stretch = stretch_of(index, 2, 100);
        struct block block;

        ck_assert(drove_next_block(&stretch, &block));
        ck_assert_uint_eq(block.rows.count, 50);
        ck_assert(!drove_next_block(&stretch, &block));
    }
}

TCase *ownership_tests(void)
{
    TCase *tests = tcase_create("ownership");

    tcase_add_loop_test(tests, each_column_has_one_owner, 0, COUNT_OF(teams));
    tcase_add_loop_test(tests, used_columns_are_shared_evenly_down_to_single_ones, 0,
                        2 * COUNT_OF(teams));
    tcase_add_test(tests, a_small_batch_has_no_more_buckets_than_entries);
    tcase_add_loop_test(tests, workers_cover_a_layer_once, 0, 4);
    tcase_add_test(tests, no_worker_takes_a_sliver_of_a_panel);
    return tests;
}
