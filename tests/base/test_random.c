#include "base/random.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

/* Pearson's statistic, which must lie within five standard deviations of its mean. */
static void assert_even(const size_t *counts, size_t cells, size_t draws)
{
    const double expected = (double)draws / (double)cells;
    const double freedom = (double)cells - 1;
    double statistic = 0;

    for (size_t i = 0; i < cells; i++) {
        statistic += pow((double)counts[i] - expected, 2) / expected;
    }
    ck_assert_double_eq_tol(statistic, freedom, 5 * sqrt(2 * freedom));
}

static const size_t counts[] = {1, 2, 3, 5, 16, 17, 1000, 4095, 4096, 4097, 100003};

START_TEST(a_permutation_gives_every_number_once)
{
    const size_t count = counts[_i];
    const struct permutation permutation = drove_permutation(random_key(1, FOR_ORDER, 0), count);
    bool *seen = calloc(count, sizeof *seen);
    size_t distinct = 0;

    for (size_t position = 0; position < count; position++) {
        const uint32_t number = drove_permute(&permutation, position);

        if (number < count && !seen[number]) {
            seen[number] = true;
            distinct++;
        }
    }
    free(seen);
    ck_assert_uint_eq(distinct, count);
}
END_TEST

static void assert_table_changes_nothing(size_t count)
{
    enum {
        MOST = 1000
    };
    const struct permutation plain = drove_permutation(random_key(3, FOR_ORDER, 0), count);
    const size_t last = count < MOST ? count : MOST;
    struct permutation tabulated = plain;
    uint16_t *table = calloc(table_size(&plain), sizeof *table);
    uint32_t results[MOST];

    drove_tabulate(&tabulated, table);
    drove_permute_many(&tabulated, count - last, last, results);
    for (size_t i = 0; i < last; i++) {
        ck_assert_uint_eq(results[i], drove_permute(&plain, count - last + i));
    }
    free(table);
}

START_TEST(a_table_changes_no_place_of_a_permutation)
{
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        assert_table_changes_nothing(counts[i]);
    }
    assert_table_changes_nothing(UINT32_MAX - 1);
}
END_TEST

START_TEST(any_two_of_five_things_are_equally_likely_to_come_first)
{
    enum {
        COUNT = 5,
        DRAWS = 20000
    };
    size_t pairs[COUNT * (COUNT - 1)] = {0};

    for (uint64_t epoch = 0; epoch < DRAWS; epoch++) {
        const struct permutation order = drove_permutation(random_key(1, FOR_ORDER, epoch), COUNT);
        const size_t first = drove_permute(&order, 0);
        const size_t second = drove_permute(&order, 1);

        pairs[first * (COUNT - 1) + second - (second > first)]++;
    }
    assert_even(pairs, COUNT_OF(pairs), DRAWS);
}
END_TEST

START_TEST(neighbours_in_a_long_shuffle_are_independent)
{
    enum {
        COUNT = 160000,
        BINS = 16
    };
    const struct permutation permutation = drove_permutation(random_key(2, FOR_ORDER, 0), COUNT);
    size_t pairs[BINS * BINS] = {0};

    for (size_t position = 0; position < COUNT; position += 2) {
        const size_t first = drove_permute(&permutation, position) / (COUNT / BINS);
        const size_t second = drove_permute(&permutation, position + 1) / (COUNT / BINS);

        pairs[first * BINS + second]++;
    }
    assert_even(pairs, COUNT_OF(pairs), COUNT / 2);
}
END_TEST

START_TEST(uniform_draws_fill_their_range_evenly)
{
    enum {
        DRAWS = 100000,
        BINS = 100
    };
    const uint64_t key = random_key(3, FOR_SAMPLES, 0);
    size_t whole[BINS] = {0};
    size_t real[BINS] = {0};

    for (uint64_t position = 0; position < DRAWS; position++) {
        whole[random_below(key, position, BINS)]++;
        real[(size_t)(random_uniform(key, DRAWS + position) * BINS)]++;
    }
    assert_even(whole, BINS, DRAWS);
    assert_even(real, BINS, DRAWS);
}
END_TEST

START_TEST(normal_draws_follow_the_normal_distribution)
{
    enum {
        DRAWS = 100000,
        BINS = 100
    };
    size_t quantiles[BINS] = {0};

    for (uint64_t position = 0; position < DRAWS; position++) {
        const double draw = drove_random_normal(random_key(4, FOR_NOISE, 0), position);

        quantiles[(size_t)(erfc(-draw / M_SQRT2) / 2 * BINS)]++;
    }
    assert_even(quantiles, BINS, DRAWS);
}
END_TEST

START_TEST(seed_purpose_and_epoch_are_not_interchangeable)
{
    const uint64_t keys[] = {
        random_key(0, FOR_WEIGHTS, 0),
        random_key(1, FOR_WEIGHTS, 0),
        random_key(0, FOR_ORDER, 0),
        random_key(0, FOR_WEIGHTS, 1),
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        for (size_t j = 0; j < i; j++) {
            ck_assert_uint_ne(keys[i], keys[j]);
        }
    }
}
END_TEST

TCase *random_tests(void)
{
    TCase *tests = tcase_create("random");

    tcase_add_loop_test(tests, a_permutation_gives_every_number_once, 0, COUNT_OF(counts));
    tcase_add_test(tests, a_table_changes_no_place_of_a_permutation);
    tcase_add_test(tests, any_two_of_five_things_are_equally_likely_to_come_first);
    tcase_add_test(tests, neighbours_in_a_long_shuffle_are_independent);
    tcase_add_test(tests, uniform_draws_fill_their_range_evenly);
    tcase_add_test(tests, normal_draws_follow_the_normal_distribution);
    tcase_add_test(tests, seed_purpose_and_epoch_are_not_interchangeable);
    return tests;
}
