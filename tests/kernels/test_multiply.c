#include "kernels/products.h"

#include <string.h>

#define TRIALS 300

static void run(const struct kernels *kernels, bool transposed, const struct product *product)
{
    (transposed ? kernels->multiply_transposed : kernels->multiply)(product);
}

static struct reference expected_at(const struct trial *trial, size_t row, size_t column)
{
    const struct product *product = &trial->product;
    const float *start = product->start == product->result ? trial->before : product->start;
    struct reference reference = {0};

    if (start != NULL) {
        add_term(&reference, start[row * product->start_stride + column]);
    }
    for (size_t step = 0; step < product->depth; step++) {
        const double left =
            product->left[row * product->left_row_stride + step * product->left_depth_stride];
        const size_t at = trial->transposed ? column * product->right_stride + step
                                            : step * product->right_stride + column;

        add_term(&reference, left * product->right[at]);
    }
    return reference;
}

static void check_against_double(const struct kernels *kernels, bool transposed)
{
    for (uint64_t key = 0; key < TRIALS; key++) {
        struct trial trial = draw_trial(key, transposed);
        const struct product *product = &trial.product;

        run(kernels, transposed, product);
        for (size_t at = 0; at < trial.result_size; at++) {
            const size_t row = at / product->result_stride;
            const size_t column = at % product->result_stride;

            if (column < product->columns) {
                assert_close(product->result[at], expected_at(&trial, row, column));
            } else {
                assert_same_bits(&product->result[at], &trial.before[at], 1);
            }
        }
        release_operands(&trial.operands);
    }
}

/* Cuts a product in two, at a place drawn from the operands' sequence. */
typedef void cut_function(struct operands *operands, struct product *first, struct product *second);

static void cut_rows(struct operands *operands, struct product *first, struct product *second)
{
    first->rows = draw_below(operands, first->rows);
    second->rows -= first->rows;
    second->left += first->rows * first->left_row_stride;
    second->result += first->rows * first->result_stride;
    if (second->start != NULL) {
        second->start += first->rows * first->start_stride;
    }
}

static void cut_columns(struct operands *operands, struct product *first, struct product *second)
{
    first->columns = draw_below(operands, first->columns);
    second->columns -= first->columns;
    second->right += first->columns;
    second->result += first->columns;
    if (second->start != NULL) {
        second->start += first->columns;
    }
}

static void cut_depth(struct operands *operands, struct product *first, struct product *second)
{
    first->depth = draw_below(operands, first->depth);
    second->depth -= first->depth;
    second->left += first->depth * first->left_depth_stride;
    second->right += first->depth * first->right_stride;
    second->start = first->result;
    second->start_stride = first->result_stride;
}

static void check_cuts(const struct kernels *kernels, bool transposed, cut_function *cut)
{
    for (uint64_t key = 0; key < TRIALS; key++) {
        struct trial trial = draw_trial(key, transposed);
        struct product first = trial.product;
        struct product second = trial.product;

        run(kernels, transposed, &trial.product);

        const float *whole = take_copy(&trial.operands, first.result, trial.result_size);

        memcpy(first.result, trial.before, trial.result_size * sizeof(float));
        cut(&trial.operands, &first, &second);
        run(kernels, transposed, &first);
        run(kernels, transposed, &second);
        assert_same_bits(first.result, whole, trial.result_size);
        release_operands(&trial.operands);
    }
}

START_TEST(a_product_agrees_with_double_and_touches_nothing_else)
{
    check_against_double(set_at(_i), false);
}
END_TEST

START_TEST(a_transposed_product_agrees_with_double_and_touches_nothing_else)
{
    check_against_double(set_at(_i), true);
}
END_TEST

START_TEST(cutting_the_rows_keeps_the_bits)
{
    check_cuts(set_at(_i), false, cut_rows);
    check_cuts(set_at(_i), true, cut_rows);
}
END_TEST

START_TEST(cutting_the_columns_keeps_the_bits)
{
    check_cuts(set_at(_i), false, cut_columns);
}
END_TEST

START_TEST(cutting_the_depth_keeps_the_bits)
{
    check_cuts(set_at(_i), false, cut_depth);
}
END_TEST

TCase *multiply_tests(void)
{
    TCase *tests = tcase_create("multiply");

    add_for_each_set(tests, a_product_agrees_with_double_and_touches_nothing_else);
    add_for_each_set(tests, a_transposed_product_agrees_with_double_and_touches_nothing_else);
    add_for_each_set(tests, cutting_the_rows_keeps_the_bits);
    add_for_each_set(tests, cutting_the_columns_keeps_the_bits);
    add_for_each_set(tests, cutting_the_depth_keeps_the_bits);
    return tests;
}
