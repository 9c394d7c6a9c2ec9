/* A product in bfloat16 goes block by block. Both operands of a block are rounded and packed into
 * 32-bit lanes in the cache, and register tiles multiply those. Packing a number takes far less
 * time than the products that it then enters, so the weights need no second copy. */
#ifndef DROVE_KERNELS_BFLOAT16_BLOCKS_H
#define DROVE_KERNELS_BFLOAT16_BLOCKS_H

#include "kernels/precision.h"

/* Part of an operand, and the place for its lanes. */
struct operand_block {
    size_t rows;
    size_t columns;
    const float *from; /* racy */
    size_t from_stride;
    float *to;
    size_t to_stride;
    float filler; /* for the rest of a last lane that the depth does not fill */
};

struct packing {
    size_t steps_per_lane; /* of the depth */

    /* For a block whose depth runs along its rows, and for one whose depth runs down them. */
    void (*pack_along)(const struct kernels *kernels, struct operand_block block);
    void (*pack_down)(const struct kernels *kernels, struct operand_block block);

    /* Multiplies packed operands, whose depth is counted in lanes. */
    const struct precision *of_lanes;
};

/* One of the left operand's two strides must be 1. */
void drove_multiply_in_blocks(const struct packing *packing, const struct kernels *kernels,
                              const struct product *product);
void drove_multiply_transposed_in_blocks(const struct packing *packing,
                                         const struct kernels *kernels,
                                         const struct product *product);

#endif
