/* Matrix products of every shape and layout, with fenced operands. */
#ifndef DROVE_TESTS_KERNELS_PRODUCTS_H
#define DROVE_TESTS_KERNELS_PRODUCTS_H

#include "kernels/harness.h"

struct trial {
    struct operands operands;
    bool transposed;
    struct product product;
    size_t result_size;
    const float *before; /* what the result held, gaps between its rows included */
};

struct trial draw_trial(uint64_t key, bool transposed);

#endif
