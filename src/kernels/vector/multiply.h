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

#define TILE_ROWS 6

struct tile {
    size_t first_row;
    size_t rows;    /* a constant */
    size_t vectors; /* a constant */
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
    const float *left = panel->left + tile.first_row * panel->left_row_stride;
    vector sums[TILE_ROWS][PANEL_VECTORS];

    start_tile(panel, tile, sums);

    for (size_t step = 0; step < panel->depth; step++) {
        const float *factors = left + step * panel->left_depth_stride;
        const float *right = panel->right + step * panel->right_stride;
        vector terms[PANEL_VECTORS];

        UNROLLED
        for (size_t i = 0; i < tile.vectors; i++) {
            terms[i] = load_part(right, i, tile.vectors, tile.columns);
        }
        UNROLLED
        for (size_t row = 0; row < tile.rows; row++) {
            const vector factor = broadcast(factors[row * panel->left_row_stride]);

            UNROLLED
            for (size_t i = 0; i < tile.vectors; i++) {
                sums[row][i] = multiply_add(factor, terms[i], sums[row][i]);
            }
        }
    }

    store_tile(panel, tile, sums);
}

/* A tile of one or two rows has too few sums to hide a multiply-add's latency, so seven or eight
 * rows are cut after the fourth. */
INLINE size_t next_tile_rows(size_t remaining)
{
    return remaining == 7 || remaining == 8 ? 4 : smaller(remaining, TILE_ROWS);
}

INLINE void multiply_tiles(const struct product *panel, size_t vectors, size_t columns)
{
    for (size_t first = 0; first < panel->rows;) {
        const size_t rows = next_tile_rows(panel->rows - first);

        /* Unrolled, this is a switch with one copy of the tile for each height. */
        UNROLLED
        for (size_t height = 1; height <= TILE_ROWS; height++) {
            if (height == rows) {
                multiply_tile(panel, (struct tile){first, height, vectors, columns});
            }
        }
        first += rows;
    }
}

static void multiply_panel(const struct product *panel)
{
    if (panel->columns == PANEL_COLUMNS) {
        multiply_tiles(panel, PANEL_VECTORS, PANEL_COLUMNS);
        return;
    }

    UNROLLED
    for (size_t vectors = 1; vectors <= PANEL_VECTORS; vectors++) {
        if (vectors == divide_up(panel->columns, LANES)) {
            multiply_tiles(panel, vectors, panel->columns);
        }
    }
}

/* The part of a product that gives the panel at column `first`. The caller moves `right`. */
INLINE struct product panel_of(const struct product *product, size_t first)
{
    struct product panel = *product;

    panel.columns = smaller(product->columns - first, PANEL_COLUMNS);
    panel.start = product->start != NULL ? product->start + first : NULL;
    panel.result += first;
    return panel;
}

static void multiply(const struct product *product)
{
    for (size_t first = 0; first < product->columns; first += PANEL_COLUMNS) {
        struct product panel = panel_of(product, first);

        panel.right += first;
        multiply_panel(&panel);
    }
}

#endif
