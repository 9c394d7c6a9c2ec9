#include "kernels/harness.h"

#include <float.h>
#include <math.h>

/* Every count up to this one is tried: past two rounds of the widest unrolled loop. */
#define LONGEST 150

START_TEST(dot_agrees_with_double_at_any_alignment)
{
    for (size_t count = 0; count <= LONGEST; count++) {
        struct operands behind = {.key = 2 * count};
        struct operands in_front = {.key = 1};
        const float *a = take_floats(&behind, count);
        const float *b = take_floats(&behind, count);
        const float dot = set_at(_i)->dot(count, a, b);
        const float moved =
            set_at(_i)->dot(count, take_copy(&in_front, a, count), take_copy(&in_front, b, count));
        struct reference reference = {0};

        for (size_t i = 0; i < count; i++) {
            add_term(&reference, (double)a[i] * b[i]);
        }
        assert_close(dot, reference);
        assert_same_bits(&dot, &moved, 1);
        release_operands(&behind);
        release_operands(&in_front);
    }
}
END_TEST

START_TEST(add_scaled_agrees_with_double_and_with_one_element_at_a_time)
{
    for (size_t count = 0; count <= LONGEST; count++) {
        struct operands operands = {.key = 2 * count};
        const float *terms = take_floats(&operands, count);
        float *sums = take_floats(&operands, count);
        float *alone = take_copy(&operands, sums, count);

        set_at(_i)->add_scaled(count, 0.3F, terms, sums);
        for (size_t i = 0; i < count; i++) {
            struct reference reference = {0};

            add_term(&reference, alone[i]);
            add_term(&reference, (double)0.3F * terms[i]);
            assert_close(sums[i], reference);
            set_at(_i)->add_scaled(1, 0.3F, &terms[i], &alone[i]);
        }
        assert_same_bits(sums, alone, count);
        release_operands(&operands);
    }
}
END_TEST

START_TEST(copy_copies_any_count)
{
    for (size_t count = 0; count <= LONGEST; count++) {
        struct operands operands = {.key = 2 * count};
        const float *from = take_floats(&operands, count);
        float *to = take_floats(&operands, count);

        set_at(_i)->copy(count, from, to);
        assert_same_bits(from, to, count);
        release_operands(&operands);
    }
}
END_TEST

START_TEST(every_byte_widens_to_its_exact_quotient)
{
    for (size_t count = 256; count < 256 + 16; count++) {
        struct operands operands = {0};
        uint8_t *bytes = take_bytes(&operands, count);
        float *values = take_floats(&operands, count);
        float *expected = take_floats(&operands, count);

        for (size_t i = 0; i < count; i++) {
            bytes[i] = (uint8_t)(255 - i);
            expected[i] = (float)(bytes[i] / 255.0);
        }
        set_at(_i)->widen(count, bytes, values);
        assert_same_bits(values, expected, count);
        release_operands(&operands);
    }
}
END_TEST

/* Within three units in the last place, for arguments up to `reach` in size, and the same alone as
 * among others. */
static void check_function(void (*kernel)(size_t, float *), double (*exact)(double), float reach)
{
    for (size_t count = 0; count <= LONGEST; count++) {
        struct operands operands = {.key = 2 * count};
        float *values = take_floats(&operands, count);

        for (size_t i = 0; i < count; i++) {
            values[i] *= reach;
        }

        float *alone = take_copy(&operands, values, count);

        kernel(count, values);
        for (size_t i = 0; i < count; i++) {
            const double expected = exact(alone[i]);

            if (!(fabs(values[i] - expected) <= 3 * FLT_EPSILON * fabs(expected) + FLT_TRUE_MIN)) {
                ck_abort_msg("at %.9g: %.9g should be %.9g", alone[i], values[i], expected);
            }
            kernel(1, &alone[i]);
        }
        assert_same_bits(values, alone, count);
        release_operands(&operands);
    }
}

START_TEST(exp_is_accurate_over_the_range_of_floats)
{
    check_function(set_at(_i)->exp, exp, 1);
    check_function(set_at(_i)->exp, exp, 88.7F);
}
END_TEST

START_TEST(tanh_is_accurate_near_zero_too)
{
    check_function(set_at(_i)->tanh, tanh, 1e-20F);
    check_function(set_at(_i)->tanh, tanh, 1e-3F);
    check_function(set_at(_i)->tanh, tanh, 1);
    check_function(set_at(_i)->tanh, tanh, 12);
}
END_TEST

START_TEST(exp_saturates_and_keeps_nan)
{
    float values[] = {-INFINITY, -1e30F, -110, 0, 89, 1e30F, INFINITY, NAN};
    const float expected[] = {0, 0, 0, 1, INFINITY, INFINITY, INFINITY};

    set_at(_i)->exp(COUNT_OF(values), values);
    assert_same_bits(values, expected, COUNT_OF(expected));
    ck_assert_float_nan(values[COUNT_OF(expected)]);
}
END_TEST

START_TEST(tanh_saturates_and_keeps_nan)
{
    float values[] = {-INFINITY, -1e30F, -0.0F, 0, 50, INFINITY, NAN};
    const float expected[] = {-1, -1, -0.0F, 0, 1, 1};

    set_at(_i)->tanh(COUNT_OF(values), values);
    assert_same_bits(values, expected, COUNT_OF(expected));
    ck_assert_float_nan(values[COUNT_OF(expected)]);
}
END_TEST

TCase *elementwise_tests(void)
{
    TCase *tests = tcase_create("elementwise");

    add_for_each_set(tests, dot_agrees_with_double_at_any_alignment);
    add_for_each_set(tests, add_scaled_agrees_with_double_and_with_one_element_at_a_time);
    add_for_each_set(tests, copy_copies_any_count);
    add_for_each_set(tests, every_byte_widens_to_its_exact_quotient);
    add_for_each_set(tests, exp_is_accurate_over_the_range_of_floats);
    add_for_each_set(tests, tanh_is_accurate_near_zero_too);
    add_for_each_set(tests, exp_saturates_and_keeps_nan);
    add_for_each_set(tests, tanh_saturates_and_keeps_nan);
    return tests;
}
