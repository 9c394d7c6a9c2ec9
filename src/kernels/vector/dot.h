/* Dot products, and a matrix times one column, which is a dot product a row. */
#ifndef DROVE_KERNELS_VECTOR_DOT_H
#define DROVE_KERNELS_VECTOR_DOT_H

#include "kernels/kernels.h"
#include "kernels/vector/vector.h"

#define DOT_CHAINS 4 /* independent sums, to hide a multiply-add's latency */

INLINE float dot(size_t count, const float *a, const float *b)
{
    vector sum = broadcast(0);
    size_t at = 0;

    if (count >= DOT_CHAINS * LANES) {
        vector chains[DOT_CHAINS] = {0};

        for (; at + DOT_CHAINS * LANES <= count; at += DOT_CHAINS * LANES) {
            UNROLLED
            for (size_t i = 0; i < DOT_CHAINS; i++) {
                chains[i] =
                    multiply_add(load(a + at + i * LANES), load(b + at + i * LANES), chains[i]);
            }
        }
        sum = (chains[0] + chains[1]) + (chains[2] + chains[3]);
    }

    for (; at + LANES <= count; at += LANES) {
        sum = multiply_add(load(a + at), load(b + at), sum);
    }
    if (at < count) {
        sum = multiply_add(load_first(a + at, count - at), load_first(b + at, count - at), sum);
    }
    return sum_lanes(sum);
}

static void multiply_by_column(const struct product *product)
{
    for (size_t row = 0; row < product->rows; row++) {
        const float *left = product->left + row * product->left_row_stride;
        const float start =
            product->start != NULL ? product->start[row * product->start_stride] : 0;

        product->result[row * product->result_stride] =
            start + dot(product->depth, left, product->right);
    }
}

#endif
