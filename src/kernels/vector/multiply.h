/* The matrix product. The result is cut into panels of PANEL_COLUMNS columns, and a panel into
 * tiles of up to TILE_ROWS rows. A tile's sums stay in registers along the depth: each step loads
 * one row of `right`, and uses it for every row of the tile.
 *
 * Every element has a lane of its own and takes one multiply_add a step, in order. So its bits are
 * the same in a tile of any shape. */
#ifndef DROVE_KERNELS_VECTOR_MULTIPLY_H
#define DROVE_KERNELS_VECTOR_MULTIPLY_H

#include "kernels/kernels.h"
#include "kernels/vector/vector.h"

#include <string.h>

/* bfloat16/avx512.c uses the same tiles on lanes that hold two numbers each. */
#ifndef ADD_PRODUCTS
#define ADD_PRODUCTS multiply_add
#endif

#define TILE_ROWS 6
#define STEPS_AHEAD 6
#define BLOCK_FLOATS ((size_t)4096) /* of `right`, copied into L1 */

struct tile {
    size_t first_row;
    size_t rows;     /* a constant */
    bool prefetches; /* a constant */
    size_t vectors;  /* a constant */
    size_t columns;
};

INLINE void start_tile(const struct product *panel, struct tile tile, vector sums[][PANEL_VECTORS])
{
    UNROLLED
    for (size_t row = 0; row < tile.rows; row++) {
        const size_t at = (tile.first_row + row) * panel->start_stride;

        UNROLLED
        for (size_t i = 0; i < tile.vectors; i++) {
            sums[row][i] = panel->start != NULL
                               ? load_part(panel->start + at, i, tile.vectors, tile.columns)
                               : broadcast(0);
        }
    }
}

INLINE void store_tile(const struct product *panel, struct tile tile, vector sums[][PANEL_VECTORS])
{
    const size_t stride = panel->result_stride;
    float *result = panel->result + tile.first_row * stride;

    UNROLLED
    for (size_t row = 0; row < tile.rows; row++) {
        UNROLLED
        for (size_t i = 0; i < tile.vectors; i++) {
            store_part(result + row * stride, sums[row][i], i, tile.vectors, tile.columns);
        }
    }
}

INLINE void multiply_tile(const struct product *panel, struct tile tile)
{
    const size_t row_stride = panel->left_row_stride;
    const size_t depth_stride = panel->left_depth_stride;
    const size_t right_stride = panel->right_stride;
    const size_t depth = panel->depth;
    const float *left = panel->left + tile.first_row * row_stride;
    const float *right = panel->right;
    vector sums[TILE_ROWS][PANEL_VECTORS];

    start_tile(panel, tile, sums);

    TWO_AT_A_TIME
    for (size_t step = 0; step < depth; step++) {
        vector terms[PANEL_VECTORS];

        if (tile.prefetches) {
            __builtin_prefetch(left + (step + STEPS_AHEAD) * depth_stride + tile.rows - 1);
        }
        UNROLLED
        for (size_t i = 0; i < tile.vectors; i++) {
            terms[i] = load_part(right + step * right_stride, i, tile.vectors, tile.columns);
        }
        UNROLLED
        for (size_t row = 0; row < tile.rows; row++) {
            const vector factor = broadcast(left[step * depth_stride + row * row_stride]);

            UNROLLED
            for (size_t i = 0; i < tile.vectors; i++) {
                sums[row][i] = ADD_PRODUCTS(factor, terms[i], sums[row][i]);
            }
        }
    }

    store_tile(panel, tile, sums);
}

INLINE struct tile of_width(struct tile tile, size_t vectors, size_t columns)
{
    tile.vectors = vectors;
    tile.columns = columns;
    return tile;
}

INLINE void multiply_any_width(const struct product *panel, struct tile tile)
{
    const size_t columns = panel->columns;

    if (columns == PANEL_COLUMNS) {
        multiply_tile(panel, of_width(tile, PANEL_VECTORS, PANEL_COLUMNS));
    } else if (columns <= LANES) {
        multiply_tile(panel, of_width(tile, 1, columns));
    } else if (columns <= 2 * LANES || PANEL_VECTORS == 2) {
        multiply_tile(panel, of_width(tile, 2, columns));
    } else if (columns <= 3 * LANES) {
        multiply_tile(panel, of_width(tile, 3, columns));
    } else {
        multiply_tile(panel, of_width(tile, 4, columns));
    }
}

/* A function for each height of tile, so that its loops have all the registers to themselves. */
#define DEFINE_HEIGHT(height)                                                               \
    static void multiply_##height##_rows(const struct product *panel, size_t first_row)     \
    {                                                                                       \
        multiply_any_width(panel, (struct tile){.first_row = first_row, .rows = (height)}); \
    }

DEFINE_HEIGHT(1)
DEFINE_HEIGHT(2)
DEFINE_HEIGHT(3)
DEFINE_HEIGHT(4)
DEFINE_HEIGHT(5)
DEFINE_HEIGHT(6)

static void (*const multiply_rows[TILE_ROWS])(const struct product *, size_t) = {
    multiply_1_rows, multiply_2_rows, multiply_3_rows,
    multiply_4_rows, multiply_5_rows, multiply_6_rows,
};

/* Where `left` is transposed, each step's factors are in another cache line, and too far from the
 * last for the CPU to foresee. */
__attribute__((noinline)) static void multiply_across_lines(const struct product *panel,
                                                            size_t first_row)
{
    multiply_any_width(
        panel, (struct tile){.first_row = first_row, .rows = TILE_ROWS, .prefetches = true});
}

/* Taking lines back from the cores that have read them is slow, unless it goes on beside a tile's
 * arithmetic. */
static void claim_lines(const struct product *panel, struct range rows)
{
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        for (size_t at = 0; at < panel->columns; at += FLOATS_PER_LINE) {
            __builtin_prefetch(panel->next_written + row * panel->result_stride + at, 1);
        }
    }
}

/* A tile of one or two rows has too few sums to hide a multiply-add's latency, so seven or eight
 * rows are cut after the fourth. */
static void multiply_panel(const struct product *panel)
{
    for (size_t first = 0; first < panel->rows;) {
        const size_t remaining = panel->rows - first;
        const size_t rows = remaining == 7 || remaining == 8 ? 4 : smaller(remaining, TILE_ROWS);

        if (panel->next_written != NULL) {
            claim_lines(panel, (struct range){first, rows});
        }
        if (rows == TILE_ROWS && panel->left_depth_stride > FLOATS_PER_LINE) {
            multiply_across_lines(panel, first);
        } else {
            multiply_rows[rows - 1](panel, first);
        }
        first += rows;
    }
}

/* The part of a product that gives the panel at column `first`. The caller moves `right`. */
INLINE struct product panel_of(const struct product *product, size_t first)
{
    struct product panel = *product;

    panel.columns = smaller(product->columns - first, PANEL_COLUMNS);
    panel.start = product->start != NULL ? product->start + first : NULL;
    panel.result += first;
    panel.next_written = product->next_written != NULL ? product->next_written + first : NULL;
    return panel;
}

/* Rows that lie a large power of two apart fall into few of the cache's sets, and push each other
 * out. A wide panel has enough arithmetic to hide that. */
static bool is_worth_copying(const struct product *panel)
{
    return PANEL_VECTORS == 2 && panel->columns == PANEL_COLUMNS && panel->depth >= 32 &&
           panel->rows >= 4 * TILE_ROWS && panel->right_stride % (8 * FLOATS_PER_LINE) == 0;
}

static void multiply_copied_panel(struct product panel)
{
    _Alignas(CACHE_LINE) float block[BLOCK_FLOATS];
    const struct product whole = panel;

    panel.right = block;
    panel.right_stride = PANEL_COLUMNS;
    for (size_t done = 0; done < whole.depth; done += panel.depth) {
        panel.left = whole.left + done * whole.left_depth_stride;
        panel.depth = smaller(whole.depth - done, BLOCK_FLOATS / PANEL_COLUMNS);
        for (size_t step = 0; step < panel.depth; step++) {
            memcpy(block + step * PANEL_COLUMNS, whole.right + (done + step) * whole.right_stride,
                   PANEL_COLUMNS * sizeof *block);
        }
        multiply_panel(&panel);

        panel.start = panel.result;
        panel.start_stride = panel.result_stride;
    }
}

static void multiply(const struct product *product)
{
    for (size_t first = 0; first < product->columns; first += PANEL_COLUMNS) {
        struct product panel = panel_of(product, first);

        panel.right += first;
        if (is_worth_copying(&panel)) {
            multiply_copied_panel(panel);
        } else {
            multiply_panel(&panel);
        }
    }
}

#endif
