/* bfloat16 on any CPU. A lane holds one rounded number as a float, for the float32 kernels. */
#include "kernels/bfloat16/blocks.h"
#include "kernels/bfloat16/trial.h"

static void round_block(const struct kernels *kernels, struct operand_block block)
{
    for (size_t row = 0; row < block.rows; row++) {
        kernels->round_to_bfloat16(block.columns, block.from + row * block.from_stride,
                                   block.to + row * block.to_stride);
    }
}

static const struct packing rounded_floats = {
    .steps_per_lane = 1,
    .pack_along = round_block,
    .pack_down = round_block,
    .of_lanes = &drove_float32,
};

static void multiply(const struct kernels *kernels, const struct product *product)
{
    drove_multiply_in_blocks(&rounded_floats, kernels, product);
}

static void multiply_transposed(const struct kernels *kernels, const struct product *product)
{
    drove_multiply_transposed_in_blocks(&rounded_floats, kernels, product);
}

static const struct precision *native_if_faster(const struct kernels *kernels)
{
    const struct precision *native = drove_native_bfloat16(kernels);

    return native != NULL && drove_compare_speeds(native, &drove_bfloat16, kernels) > 1
               ? native
               : &drove_bfloat16;
}

const struct precision drove_bfloat16 = {
    .name = "bfloat16",
    .multiply = multiply,
    .multiply_transposed = multiply_transposed,
    .fastest_version = native_if_faster,
};
