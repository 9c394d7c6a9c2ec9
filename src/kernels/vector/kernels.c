/* The vector kernels: one body, in the headers beside this file, compiled once for each
 * instruction set. They race on purpose in Hogwild! mode; see racy.h. */
#include "kernels/sets.h"
#include "kernels/vector/dot.h"
#include "kernels/vector/elementwise.h"
#include "kernels/vector/multiply.h"
#include "kernels/vector/picking.h"
#include "kernels/vector/ratings.h"
#include "kernels/vector/sparse.h"
#include "kernels/vector/transposed.h"

static void multiply_transposed(const struct product *product)
{
    (product->columns == 1 ? multiply_by_column : multiply_by_transposing)(product);
}

const struct kernels KERNELS = {
    .name = KERNELS_NAME,
    .isa = KERNELS_ISA,
    .multiply = multiply,
    .multiply_transposed = multiply_transposed,
    .dot = dot,
    .add_scaled = add_scaled,
    .exp = exp_each,
    .tanh = tanh_each,
    .widen = widen,
    .copy = copy,
    .round_to_bfloat16 = round_to_bfloat16,
    .sparse_multiply = sparse_multiply,
    .gather = gather,
    .scatter = scatter,
    .pick = pick,
    .split = split,
    .step_sparse = step_sparse,
    .sweep = sweep,
    .step_ratings = step_ratings,
};
