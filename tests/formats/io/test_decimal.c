#include "base/random.h"
#include "formats/io/decimal.h"
#include "formats/libsvm/fast_path.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TRIALS 100000

static uint32_t bits_of(float value)
{
    uint32_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Once where the text ends, and once with enough after it for reading eight bytes at a time. */
static void compare_with_strtof(const char *number)
{
    char text[512];
    const size_t padded = (size_t)snprintf(text, sizeof text, "%s 12345678", number);
    const size_t lengths[] = {strlen(number), padded};
    char *expected_end = NULL;
    const float expected = strtof(text, &expected_end);

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        float value = 0;
        const char *end = drove_parse_decimal(text, text + lengths[i], &value);

        if (end != expected_end || bits_of(value) != bits_of(expected)) {
            ck_abort_msg("%s gives %a, and strtof %a", number, value, expected);
        }
    }
}

static float random_positive_float(uint64_t key, uint64_t position)
{
    const uint32_t bits = (uint32_t)random_below(key, position, 0x7F7FFFFF);
    float value = 0;

    memcpy(&value, &bits, sizeof value);
    return value;
}

START_TEST(random_digits_agree_with_strtof)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const uint64_t key = random_bits(1, trial);
        const size_t digits = 1 + random_below(key, 0, 26);
        const size_t point = random_below(key, 1, digits + 2);
        char text[64] = "-";
        size_t length = random_below(key, 2, 2);

        for (size_t i = 0; i < digits; i++) {
            if (i == point) {
                text[length++] = '.';
            }
            text[length++] = (char)('0' + random_below(key, 10 + i, 10));
        }
        if (random_below(key, 3, 2) == 0) {
            snprintf(text + length, sizeof text - length, "e%d",
                     (int)random_below(key, 4, 120) - 70);
        }
        compare_with_strtof(text);
    }
}

/* Where rounding twice, first to double and then to float, would go wrong. */
START_TEST(numbers_at_and_near_the_midpoint_of_two_floats_agree_with_strtof)
{
    static const int precisions[] = {8, 14, 15, 16, 17, 18, 19, 25, 150};

    for (uint64_t trial = 0; trial < TRIALS / 10; trial++) {
        const float low = random_positive_float(2, trial);
        const double midpoint = ((double)low + (double)nextafterf(low, INFINITY)) / 2;
        char text[256];

        for (size_t i = 0; i < COUNT_OF(precisions); i++) {
            snprintf(text, sizeof text, "%.*e", precisions[i], midpoint);
            compare_with_strtof(text);
        }
        strchr(text, 'e')[-1] = '1';
        compare_with_strtof(text);
    }
}

START_TEST(the_fast_path_of_libsvm_agrees_with_strtof)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const uint64_t key = random_bits(4, trial);
        const uint32_t id = (uint32_t)random_below(key, 0, 100000000) >> random_below(key, 1, 27);
        const int decimals = (int)random_below(key, 2, 9);
        const double size =
            ldexp((double)random_below(key, 3, 900000000), -(int)(trial % 16)) / 1e8;
        char text[64];
        const int length = snprintf(text, sizeof text, "%u:%.*f ", id, decimals,
                                    random_below(key, 4, 2) == 0 ? size : -size);
        const float expected = strtof(strchr(text, ':') + 1, NULL);
        struct entry_list list = {.ids = (uint32_t[1]){0}, .values = (float[1]){0}, .last_id = -1};

        memset(text + length, '\n', sizeof text - (size_t)length);

        const char *stop = drove_read_plain_entries(&list, text, text + sizeof text);
        const bool is_right =
            stop == text + length && list.ids[0] == id && list.values[0] == expected;

        if (expected == 0 ? stop != text : !is_right) {
            ck_abort_msg("%.*s gives %u:%a", length, text, list.ids[0], list.values[0]);
        }
    }
}

START_TEST(edge_cases_agree_with_strtof)
{
    static const char *const texts[] = {
        "0",
        "-0",
        "+1",
        "5.",
        ".5",
        "1e",
        "1e+",
        "1E5",
        "1.5.2",
        "16777217",
        "3.4028235e38",
        "3.4028236e38",
        "1e39",
        "1e-45",
        "7e-46",
        "1.17549435e-38",
        "0e999999999999999999999",
        "1e99999999999999999999",
        "1e-99999999999999999999",
        "18446744073709551616",
        "0.00000000000000000000000000000000000000000000000000000000000001e62",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        compare_with_strtof(texts[i]);
    }
}

START_TEST(words_and_blanks_are_not_numbers)
{
    static const char *const texts[] = {"", "-", ".", "+.", "e5", " 1", "nan", "inf", "--1"};
    float value = 0;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ck_assert_ptr_null(drove_parse_decimal(texts[i], strchr(texts[i], '\0'), &value));
    }
}

TCase *decimal_tests(void)
{
    TCase *tests = tcase_create("decimal");

    tcase_add_test(tests, random_digits_agree_with_strtof);
    tcase_add_test(tests, numbers_at_and_near_the_midpoint_of_two_floats_agree_with_strtof);
    tcase_add_test(tests, the_fast_path_of_libsvm_agrees_with_strtof);
    tcase_add_test(tests, edge_cases_agree_with_strtof);
    tcase_add_test(tests, words_and_blanks_are_not_numbers);
    return tests;
}
