/* The body of the matrix product, which doubles.c includes once for each width of vector. A tile
 * of the result stays in registers along the depth, and each element has a lane of its own. */

typedef double NAMED(vector) __attribute__((vector_size(LANES * sizeof(double)), aligned(8)));

/* `rows` and `vectors` are constants where this is inlined. */
TARGET ELEMENTWISE void NAMED(tile)(const struct double_product *product, size_t row, size_t column,
                                    size_t rows, size_t vectors)
{
    const double *left = product->left + row * product->left_row_stride;
    const double *right = product->right + column;
    double *result = product->result + row * product->result_stride + column;
    NAMED(vector) sums[TILE_ROWS][TILE_VECTORS];

    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        UNROLLED
        for (size_t j = 0; j < vectors; j++) {
            sums[i][j] = ((NAMED(vector) *)(result + i * product->result_stride))[j];
        }
    }

    for (size_t step = 0; step < product->depth; step++) {
        const NAMED(vector) *terms = (const void *)(right + step * product->right_stride);
        const double *factors = left + step * product->left_depth_stride;

        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            UNROLLED
            for (size_t j = 0; j < vectors; j++) {
                sums[i][j] += factors[i * product->left_row_stride] * terms[j];
            }
        }
    }

    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        UNROLLED
        for (size_t j = 0; j < vectors; j++) {
            ((NAMED(vector) *)(result + i * product->result_stride))[j] = sums[i][j];
        }
    }
}

TARGET ELEMENTWISE void NAMED(panel)(const struct double_product *product, size_t column,
                                     size_t vectors)
{
    size_t row = 0;

    for (; row + TILE_ROWS <= product->rows; row += TILE_ROWS) {
        NAMED(tile)(product, row, column, TILE_ROWS, vectors);
    }
    if (row + 4 <= product->rows) {
        NAMED(tile)(product, row, column, 4, vectors);
        row += 4;
    }
    if (row + 2 <= product->rows) {
        NAMED(tile)(product, row, column, 2, vectors);
        row += 2;
    }
    if (row < product->rows) {
        NAMED(tile)(product, row, column, 1, vectors);
    }
}

TARGET static void NAMED(multiply)(const struct double_product *given)
{
    const struct double_product product = *given;
    const size_t panel_columns = (size_t)TILE_VECTORS * LANES;
    size_t column = 0;

    for (; column + panel_columns <= product.columns; column += panel_columns) {
        NAMED(panel)(&product, column, TILE_VECTORS);
    }
    if (column < product.columns) {
        NAMED(panel)(&product, column, 1);
    }
}

#undef LANES
#undef NAMED
#undef TARGET
