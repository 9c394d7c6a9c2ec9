/* Row i of U follows from the rows above it:
 *
 *     U[i][j] = (A[i][j] - sum over k < i of U[k][i] U[k][j]) / U[i][i]
 *
 * The rows are taken a band at a time, and members share a band's tiles. What the earlier bands
 * give to the sum is a matrix product, and nearly all of the work. The tile on the diagonal is
 * finished first, since the others need it. */
#include "train/solve/algebra/cholesky.h"

#include "train/solve/algebra/doubles.h"

#include <math.h>

#define BAND ((size_t)32)

/* Added to the diagonal, as a share of it, so that columns that repeat each other have a pivot. */
#define DAMPING 1e-12

struct band_tile {
    enum isa isa;
    double *matrix;
    size_t order;
    struct range rows;
    struct range columns;
};

static double *tile_row(const struct band_tile *tile, size_t row)
{
    return tile->matrix + row * tile->order + tile->columns.first;
}

static void scale_row(const struct band_tile *tile, size_t row, double factor)
{
    double *numbers = tile_row(tile, row);

    for (size_t j = 0; j < tile->columns.count; j++) {
        numbers[j] *= factor;
    }
}

static void negate(const struct band_tile *tile)
{
    for (size_t row = tile->rows.first; row < range_end(tile->rows); row++) {
        scale_row(tile, row, -1);
    }
}

static void subtract_earlier_bands(const struct band_tile *tile)
{
    const struct double_product product = {
        .rows = tile->rows.count,
        .columns = tile->columns.count,
        .depth = tile->rows.first,
        .left = tile->matrix + tile->rows.first,
        .left_row_stride = 1,
        .left_depth_stride = tile->order,
        .right = tile_row(tile, 0),
        .right_stride = tile->order,
        .result = tile_row(tile, tile->rows.first),
        .result_stride = tile->order,
    };

    negate(tile);
    drove_doubles_multiply(tile->isa, &product);
    negate(tile);
}

static void subtract_rows_above(const struct band_tile *tile, size_t row)
{
    double *numbers = tile_row(tile, row);

    for (size_t k = tile->rows.first; k < row; k++) {
        drove_doubles_add(tile->isa, tile->columns.count, numbers,
                          -tile->matrix[k * tile->order + row], tile_row(tile, k), numbers);
    }
}

/* Where rounding has used up a pivot, the row says nothing new, and is left out. */
static void factor_diagonal_tile(const struct band_tile *tile)
{
    double diagonal[BAND];

    for (size_t i = 0; i < tile->rows.count; i++) {
        diagonal[i] = tile_row(tile, tile->rows.first + i)[i];
    }
    subtract_earlier_bands(tile);

    for (size_t i = 0; i < tile->rows.count; i++) {
        const size_t row = tile->rows.first + i;

        subtract_rows_above(tile, row);

        const double pivot = tile_row(tile, row)[i] + DAMPING * diagonal[i];
        const bool is_sound = pivot > DAMPING / 2 * diagonal[i];
        const double root = is_sound ? sqrt(pivot) : INFINITY;

        scale_row(tile, row, 1 / root);
        tile_row(tile, row)[i] = root;
    }
}

static void finish_tile(const struct band_tile *tile)
{
    subtract_earlier_bands(tile);
    for (size_t row = tile->rows.first; row < range_end(tile->rows); row++) {
        subtract_rows_above(tile, row);
        scale_row(tile, row, 1 / tile->matrix[row * tile->order + row]);
    }
}

static struct band_tile tile_at(const struct crew *crew, const struct squares *squares,
                                size_t square, size_t row, size_t column)
{
    return (struct band_tile){
        .isa = crew->kernels->isa,
        .matrix = square_at(squares, square),
        .order = squares->order,
        .rows = {row, smaller(BAND, squares->order - row)},
        .columns = {column, smaller(BAND, squares->order - column)},
    };
}

void drove_cholesky_factor(const struct crew *crew, const struct squares *squares)
{
    for (size_t row = 0; row < squares->order; row += BAND) {
        const size_t others = divide_up(squares->order - row, BAND) - 1;
        const struct range own_squares = crew_share(crew, squares->count);
        const struct range own_tiles = crew_share(crew, squares->count * others);

        for (size_t i = own_squares.first; i < range_end(own_squares); i++) {
            const struct band_tile tile = tile_at(crew, squares, i, row, row);

            factor_diagonal_tile(&tile);
        }
        crew_wait(crew);

        for (size_t i = own_tiles.first; others > 0 && i < range_end(own_tiles); i++) {
            const struct band_tile tile =
                tile_at(crew, squares, i / others, row, row + (1 + i % others) * BAND);

            finish_tile(&tile);
        }
        crew_wait(crew);
    }
}

void drove_cholesky_solve(enum isa isa, size_t order, const double *factor, double *b)
{
    for (size_t i = 0; i < order; i++) {
        const double *row = factor + i * order;

        b[i] /= row[i];
        drove_doubles_add(isa, order - i - 1, b + i + 1, -b[i], row + i + 1, b + i + 1);
    }
    for (size_t i = order; i-- > 0;) {
        const double *row = factor + i * order;

        b[i] = (b[i] - drove_doubles_dot(isa, order - i - 1, row + i + 1, b + i + 1)) / row[i];
    }
}
