/* The precision that rounds nothing. */
#include "kernels/precision.h"

static void multiply(const struct kernels *kernels, const struct product *product)
{
    kernels->multiply(product);
}

static void multiply_transposed(const struct kernels *kernels, const struct product *product)
{
    kernels->multiply_transposed(product);
}

const struct precision drove_float32 = {
    .name = "float32",
    .multiply = multiply,
    .multiply_transposed = multiply_transposed,
};
