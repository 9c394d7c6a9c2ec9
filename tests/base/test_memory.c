#include "base/memory.h"
#include "support/support.h"

#include <stdint.h>

/* Times 16, this wraps round to 16. */
#define WRAPS (SIZE_MAX / 16 + 2)

START_TEST(a_size_that_overflows_is_refused)
{
    drove_error error;

    ck_assert_ptr_null(drove_allocate(WRAPS, 16, &error));
    ck_assert_ptr_null(drove_allocate_aligned(WRAPS, 16, &error));
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
}
END_TEST

static const size_t sizes[] = {0, 1, 65, 3000000};

START_TEST(an_aligned_block_starts_a_cache_line)
{
    drove_error error;
    void *block = drove_allocate_aligned(sizes[_i], 1, &error);

    ck_assert_ptr_nonnull(block);
    ck_assert_uint_eq((uintptr_t)block % CACHE_LINE, 0);
    free(block);
}
END_TEST

START_TEST(an_array_grows_geometrically_and_survives_a_refusal)
{
    size_t *items = NULL;
    size_t capacity = 0;
    size_t growths = 0;
    drove_error error;

    for (size_t i = 0; i < 1000; i++) {
        growths += i == capacity;
        assert_succeeds(drove_reserve(&items, &capacity, i + 1, sizeof *items, &error), error);
        items[i] = i;
    }
    ck_assert_uint_lt(growths, 20);

    ck_assert(!drove_reserve(&items, &capacity, WRAPS, sizeof *items, &error));
    for (size_t i = 0; i < 1000; i++) {
        ck_assert_uint_eq(items[i], i);
    }
    free(items);
}
END_TEST

START_TEST(copies_hold_exactly_what_was_asked_for)
{
    drove_error error;
    char *text = drove_copy_text("cattle", 3, &error);
    char *bytes = drove_duplicate("a\0b\0", 2, 2, &error);

    ck_assert_str_eq(text, "cat");
    ck_assert_mem_eq(bytes, "a\0b\0", 4);
    free(text);
    free(bytes);
}
END_TEST

START_TEST(a_pool_refuses_everything_after_one_failure)
{
    drove_error error;
    struct pool pool = {.error = &error};
    const int *zeros = drove_pool_take_zeroed(&pool, 100, sizeof *zeros);

    ck_assert_int_eq(zeros[99], 0);
    ck_assert_ptr_null(drove_pool_take(&pool, WRAPS, 16));
    ck_assert_ptr_null(drove_pool_take_zeroed(&pool, 1, 1));
    ck_assert(pool.failed);
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
    drove_pool_free(&pool);
}
END_TEST

START_TEST(pools_share_a_budget_and_pay_for_whole_huge_pages)
{
    drove_error error;
    struct budget budget = {.bytes = 5000000};
    struct pool first = {.error = &error, .budget = &budget};
    struct pool second = first;

    ck_assert_ptr_nonnull(drove_pool_take(&first, 1, 1000000));
    ck_assert_ptr_nonnull(drove_pool_take(&second, 1, 1000000));
    ck_assert_ptr_nonnull(drove_pool_take(&second, 1, 1000));
    ck_assert_ptr_null(drove_pool_take_zeroed(&first, 1, 1000000));
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
    assert_contains(error.message, "the 5 MB that are available");
    drove_pool_free(&first);
    drove_pool_free(&second);
}
END_TEST

TCase *memory_tests(void)
{
    TCase *tests = tcase_create("memory");

    tcase_add_test(tests, a_size_that_overflows_is_refused);
    tcase_add_loop_test(tests, an_aligned_block_starts_a_cache_line, 0, COUNT_OF(sizes));
    tcase_add_test(tests, an_array_grows_geometrically_and_survives_a_refusal);
    tcase_add_test(tests, copies_hold_exactly_what_was_asked_for);
    tcase_add_test(tests, a_pool_refuses_everything_after_one_failure);
    tcase_add_test(tests, pools_share_a_budget_and_pay_for_whole_huge_pages);
    return tests;
}
