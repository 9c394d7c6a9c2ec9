/* The precision of a matrix product's operands. Sums and results are always float32. */
#ifndef DROVE_KERNELS_PRECISION_H
#define DROVE_KERNELS_PRECISION_H

#include "kernels/kernels.h"

struct precision {
    const char *name;

    /* As the kernels' own, for products of at least two columns. */
    void (*multiply)(const struct kernels *kernels, const struct product *product);
    void (*multiply_transposed)(const struct kernels *kernels, const struct product *product);

    /* Optional: the fastest of several versions that give the same bits. It may time them. */
    const struct precision *(*fastest_version)(const struct kernels *kernels);
};

extern const struct precision drove_float32;

/* Operands keep 8 significant bits. A result has the bits that float32 gives for the rounded
 * operands, in a thread that flushes subnormal numbers as workers do. */
extern const struct precision drove_bfloat16;

/* The choices of --precision, the default first. Ends with NULL. */
extern const struct precision *const drove_precisions[];

static inline const struct precision *fastest_version(const struct precision *precision,
                                                      const struct kernels *kernels)
{
    return precision->fastest_version != NULL ? precision->fastest_version(kernels) : precision;
}

/* bfloat16 by the CPU's own instructions; NULL where it or these kernels have none. */
const struct precision *drove_native_bfloat16(const struct kernels *kernels);

/* How many times as fast as in float32 a large product is by those instructions, from a trial of
 * about a millisecond; 0 without them. */
double drove_bfloat16_gain(const struct kernels *kernels);

#endif
