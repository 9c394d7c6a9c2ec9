#include "kernels/products.h"

/* Around the edges of every set's vectors, panels, tiles and depth blocks. */
static const size_t row_counts[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 19, 50};
static const size_t column_counts[] = {1,  1,  2,  3,  4,  5,  7,  8,  9,   10, 15,
                                       16, 17, 32, 37, 48, 63, 64, 65, 100, 131};
static const size_t depths[] = {0, 1, 2, 3, 4, 5, 10, 16, 37, 63, 64, 65, 67, 128, 150, 261};

#define DRAW(operands, choices) ((choices)[draw_below(operands, COUNT_OF(choices))])

/* Floats from a matrix's first element to its last. */
static size_t extent(size_t rows, size_t row_stride, size_t columns, size_t column_stride)
{
    return rows * columns == 0 ? 0 : (rows - 1) * row_stride + (columns - 1) * column_stride + 1;
}

static void draw_left(struct trial *trial)
{
    struct product *product = &trial->product;
    const size_t layout = trial->transposed ? 0 : draw_below(&trial->operands, 3);
    const size_t gap = draw_below(&trial->operands, 3);
    const size_t strides[][2] = {{product->depth + gap, 1}, {1, product->rows + gap}, {1, 0}};

    product->left_row_stride = strides[layout][0];
    product->left_depth_stride = strides[layout][1];
    product->left = take_floats(&trial->operands, extent(product->rows, strides[layout][0],
                                                         product->depth, strides[layout][1]));
}

static void draw_right(struct trial *trial)
{
    struct product *product = &trial->product;
    const size_t rows = trial->transposed ? product->columns : product->depth;
    const size_t columns = trial->transposed ? product->depth : product->columns;
    const size_t gap = draw_below(&trial->operands, 4);

    /* Rows that would crowd the cache's sets take a path of their own. */
    product->right_stride = gap < 3 ? columns + gap : round_up(columns, 128);
    product->right = take_floats(&trial->operands, extent(rows, product->right_stride, columns, 1));
}

/* The sums start from zero, from a bias, or from the result itself. */
static void draw_result(struct trial *trial)
{
    struct product *product = &trial->product;
    const size_t start = draw_below(&trial->operands, 3);

    product->result_stride = product->columns + draw_below(&trial->operands, 3);
    trial->result_size = extent(product->rows, product->result_stride, product->columns, 1);
    product->result = take_floats(&trial->operands, trial->result_size);
    trial->before = take_copy(&trial->operands, product->result, trial->result_size);

    if (start == 1) {
        product->start = take_floats(&trial->operands, product->columns);
    } else if (start == 2) {
        product->start = product->result;
        product->start_stride = product->result_stride;
    }
}

struct trial draw_trial(uint64_t key, bool transposed)
{
    struct trial trial = {.operands.key = key, .transposed = transposed};

    trial.product.rows = DRAW(&trial.operands, row_counts);
    trial.product.columns = DRAW(&trial.operands, column_counts);
    trial.product.depth = DRAW(&trial.operands, depths);
    draw_left(&trial);
    draw_right(&trial);
    draw_result(&trial);
    return trial;
}
