/* Every version of bfloat16 that this CPU runs is held to one scalar definition, bit for bit. */
#include "kernels/bfloat16/trial.h"
#include "kernels/products.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TRIALS 200
#define SIGNIFICANT_BITS 8

/* By arithmetic, where the kernels work on bits. */
static float rounded(float value)
{
    int exponent = 0;
    const double fraction = frexpf(value, &exponent);
    const double nearest =
        ldexp(rint(ldexp(fraction, SIGNIFICANT_BITS)), exponent - SIGNIFICANT_BITS);

    if (fabsf(value) < FLT_MIN) {
        return copysignf(0, value);
    }
    return fabs(nearest) > FLT_MAX ? copysignf(INFINITY, value) : (float)nearest;
}

static void assert_same_float(float value, float expected)
{
    if (!isnan(value) || !isnan(expected)) {
        assert_same_bits(&value, &expected, 1);
    }
}

/* Each bfloat16, followed by bits that lie at, beside and between the ties. */
static float *take_hard_cases(struct operands *operands, size_t *count)
{
    static const uint32_t tails[] = {0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF};
    float *values = NULL;

    *count = COUNT_OF(tails) << 16;
    values = take_bytes(operands, *count * sizeof *values);
    for (size_t i = 0; i < *count; i++) {
        const uint32_t bits = (uint32_t)(i / COUNT_OF(tails)) << 16 | tails[i % COUNT_OF(tails)];

        memcpy(&values[i], &bits, sizeof bits);
    }
    return values;
}

START_TEST(rounding_goes_to_the_nearest_and_ties_to_the_even)
{
    struct operands operands = {0};
    size_t count = 0;
    const float *values = take_hard_cases(&operands, &count);
    float *results = take_floats(&operands, count);

    for (size_t done = 0, run = 0; done < count; done += run) {
        run = smaller(draw_below(&operands, 40), count - done);
        set_at(_i)->round_to_bfloat16(run, values + done, results + done);
    }
    for (size_t i = 0; i < count; i++) {
        assert_same_float(results[i], rounded(values[i]));
    }
    release_operands(&operands);
}
END_TEST

static float expected_at(const struct trial *trial, size_t row, size_t column)
{
    const struct product *product = &trial->product;
    const float *start = product->start == product->result ? trial->before : product->start;
    float sum = start != NULL ? start[row * product->start_stride + column] : 0;

    for (size_t step = 0; step < product->depth; step++) {
        const size_t left = row * product->left_row_stride + step * product->left_depth_stride;
        const size_t right = trial->transposed ? column * product->right_stride + step
                                               : step * product->right_stride + column;

        sum = fmaf(rounded(product->left[left]), rounded(product->right[right]), sum);
    }
    return sum;
}

static void check_trial(const struct precision *version, const struct kernels *kernels,
                        const struct trial *trial)
{
    const struct product *product = &trial->product;

    (trial->transposed ? version->multiply_transposed : version->multiply)(kernels, product);
    for (size_t at = 0; at < trial->result_size; at++) {
        const size_t row = at / product->result_stride;
        const size_t column = at % product->result_stride;

        assert_same_float(product->result[at], column < product->columns
                                                   ? expected_at(trial, row, column)
                                                   : trial->before[at]);
    }
}

static void check_products(const struct precision *version, const struct kernels *kernels)
{
    for (uint64_t key = 0; key < TRIALS; key++) {
        struct trial trial = draw_trial(key, key % 3 == 0);

        if (trial.product.columns > 1) {
            check_trial(version, kernels, &trial);
        }
        release_operands(&trial.operands);
    }
}

/* A depth of one leaves half of a lane to be filled, which must not turn a sum of -0 into 0. */
static void check_odd_values(const struct precision *version, const struct kernels *kernels)
{
    const float values[] = {0.0F,    -0.0F,       1.00390625F, -1.01171875F, 3,
                            FLT_MAX, FLT_MIN / 2, -INFINITY,   NAN};
    const size_t count = COUNT_OF(values);
    float starts[COUNT_OF(values)];
    float results[COUNT_OF(values) * COUNT_OF(values)];

    for (size_t i = 0; i < count; i++) {
        starts[i] = -0.0F;
    }
    for (size_t layout = 0; layout < 3; layout++) {
        const struct product product = {
            .rows = count,
            .columns = count,
            .depth = 1,
            .left = values,
            .left_row_stride = 1,
            .left_depth_stride = layout == 1 ? count : 1,
            .right = values,
            .right_stride = layout == 2 ? 1 : count,
            .start = starts,
            .result = results,
            .result_stride = count,
        };

        check_trial(version, kernels,
                    &(struct trial){.transposed = layout == 2,
                                    .product = product,
                                    .result_size = COUNT_OF(results)});
    }
}

START_TEST(the_portable_products_are_those_of_the_rounded_operands)
{
    check_products(&drove_bfloat16, set_at(_i));
    check_odd_values(&drove_bfloat16, set_at(_i));
}
END_TEST

static const struct kernels *widest_set(void)
{
    return set_at(set_count() - 1);
}

START_TEST(the_native_products_have_the_same_bits)
{
    const struct precision *native = drove_native_bfloat16(widest_set());

    check_products(native, widest_set());
    check_odd_values(native, widest_set());
    ck_assert_double_gt(drove_bfloat16_gain(widest_set()), 0);
}
END_TEST

static void multiply_wrongly(const struct kernels *kernels, const struct product *product)
{
    kernels->multiply(product);
    product->result[product->rows * product->result_stride - 1] += 1;
}

START_TEST(a_version_with_other_results_loses_its_trial)
{
    const struct precision wrong = {.multiply = multiply_wrongly};

    ck_assert_double_gt(drove_compare_speeds(&drove_bfloat16, &drove_float32, widest_set()), 0);
    ck_assert_double_eq(drove_compare_speeds(&wrong, &drove_float32, widest_set()), 0);
}
END_TEST

START_TEST(narrower_kernels_take_the_portable_version)
{
    ck_assert_ptr_eq(fastest_version(&drove_bfloat16, set_at(0)), &drove_bfloat16);
    ck_assert_double_eq(drove_bfloat16_gain(set_at(0)), 0);
}
END_TEST

TCase *bfloat16_tests(void)
{
    TCase *tests = tcase_create("bfloat16");

    add_for_each_set(tests, rounding_goes_to_the_nearest_and_ties_to_the_even);
    add_for_each_set(tests, the_portable_products_are_those_of_the_rounded_operands);
    if (drove_native_bfloat16(widest_set()) != NULL) {
        tcase_add_test(tests, the_native_products_have_the_same_bits);
    }
    tcase_add_test(tests, a_version_with_other_results_loses_its_trial);
    tcase_add_test(tests, narrower_kernels_take_the_portable_version);
    return tests;
}
