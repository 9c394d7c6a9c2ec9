/* Products whose operands both run along the depth. As dot products they would each end in a sum
 * over lanes, which costs more than a short depth itself; so a block of `right` is transposed into
 * L1, and the ordinary tiles do the work. */
#ifndef DROVE_KERNELS_VECTOR_TRANSPOSED_H
#define DROVE_KERNELS_VECTOR_TRANSPOSED_H

#include "kernels/vector/multiply.h"

#define BLOCK_DEPTH ((size_t)64)

/* block[depth x PANEL_COLUMNS] = from[columns x depth], transposed. A last square that would cross
 * an edge is moved back, and repeats part of its neighbour. */
static void transpose(const float *from, size_t stride, size_t columns, size_t depth, float *block)
{
    if (columns < 4 || depth < 4) {
        for (size_t column = 0; column < columns; column++) {
            for (size_t step = 0; step < depth; step++) {
                block[step * PANEL_COLUMNS + column] = from[column * stride + step];
            }
        }
        return;
    }

    for (size_t i = 0; i < columns; i += 4) {
        for (size_t j = 0; j < depth; j += 4) {
            const size_t column = smaller(i, columns - 4);
            const size_t step = smaller(j, depth - 4);

            transpose_4x4(from + column * stride + step, stride,
                          block + step * PANEL_COLUMNS + column, PANEL_COLUMNS);
        }
    }
}

static void multiply_transposed_panel(const struct product *product, size_t first)
{
    _Alignas(CACHE_LINE) float block[BLOCK_DEPTH * PANEL_COLUMNS];
    const float *right = product->right + first * product->right_stride;
    struct product panel = panel_of(product, first);
    size_t done = 0;

    panel.right = block;
    panel.right_stride = PANEL_COLUMNS;
    do {
        panel.left = product->left + done;
        panel.depth = smaller(product->depth - done, BLOCK_DEPTH);
        transpose(right + done, product->right_stride, panel.columns, panel.depth, block);
        multiply_panel(&panel);

        panel.start = panel.result;
        panel.start_stride = panel.result_stride;
        done += panel.depth;
    } while (done < product->depth);
}

static void multiply_by_transposing(const struct product *product)
{
    for (size_t first = 0; first < product->columns; first += PANEL_COLUMNS) {
        multiply_transposed_panel(product, first);
    }
}

#endif
