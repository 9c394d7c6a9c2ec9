#include "train/solve/algebra/dense.h"

#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/fetch.h"

#include <string.h>

#define PANEL ((size_t)1000) /* not a power of two, whose rows would collide in the cache */
#define CHUNK ((size_t)24)   /* rows that are fetched and then multiplied together */

/* A member's scratch while it works on one panel. Widths are padded to whole vectors. */
struct workbench {
    struct range columns;
    size_t stride;
    size_t padded_width;
    double *rows;       /* [CHUNK x stride] */
    double *by_row;     /* [CHUNK x padded_width] */
    double *by_columns; /* [2 x stride x padded_width] */
    float *room;
};

size_t drove_dense_panels(const struct matrix *matrix)
{
    return divide_up(matrix->features + 1, PANEL);
}

size_t drove_dense_scratch(const struct matrix *matrix)
{
    const size_t stride = round_up(smaller(matrix->features + 1, PANEL), DOUBLES_PER_LINE);
    const size_t width = round_up(matrix->width, DOUBLES_PER_LINE);

    return CHUNK * (stride + width) + 2 * stride * width + stride;
}

static struct workbench lay_out(const struct matrix *matrix, const struct crew *crew, size_t panel)
{
    struct workbench bench = {
        .columns = {panel * PANEL, smaller(PANEL, matrix->features + 1 - panel * PANEL)},
        .padded_width = round_up(matrix->width, PRODUCT_COLUMNS),
        .rows = crew->scratch,
    };

    bench.stride = round_up(bench.columns.count, DOUBLES_PER_LINE);
    bench.by_row = bench.rows + CHUNK * bench.stride;
    bench.by_columns = bench.by_row + CHUNK * bench.padded_width;
    bench.room = (float *)(bench.by_columns + 2 * bench.stride * bench.padded_width);

    /* The column of ones and the padding are the same in every chunk, also when it is squared. */
    for (size_t i = 0; i < CHUNK; i++) {
        for (size_t j = bench.stride - DOUBLES_PER_LINE; j < bench.stride; j++) {
            bench.rows[i * bench.stride + j] = bench.columns.first + j == matrix->features;
        }
    }
    return bench;
}

static void fetch_chunk(const struct matrix *matrix, const struct crew *crew,
                        const struct workbench *bench, struct range chunk)
{
    drove_fetch_rows(matrix->view, crew->kernels, chunk,
                     (struct range){bench->columns.first, bench->stride}, bench->room, bench->rows);
}

static void copy_weights(const struct workbench *bench, size_t width, const double *weights)
{
    const size_t stride = width == 1 ? 1 : bench->padded_width;

    memset(bench->by_columns, 0, bench->stride * stride * sizeof(double));
    for (size_t j = 0; j < bench->columns.count; j++) {
        for (size_t k = 0; k < width; k++) {
            bench->by_columns[j * stride + k] = weights[(bench->columns.first + j) * width + k];
        }
    }
}

static void add_scores(enum isa isa, const struct workbench *bench, size_t rows, size_t width,
                       double *scores)
{
    const struct double_product product = {
        .rows = rows,
        .columns = bench->padded_width,
        .depth = bench->columns.count,
        .left = bench->rows,
        .left_row_stride = bench->stride,
        .left_depth_stride = 1,
        .right = bench->by_columns,
        .right_stride = bench->padded_width,
        .result = bench->by_row,
        .result_stride = bench->padded_width,
    };

    if (width == 1) {
        drove_doubles_add_dots(isa, rows, bench->stride, bench->rows, bench->by_columns, scores);
        return;
    }

    memset(bench->by_row, 0, rows * bench->padded_width * sizeof(double));
    drove_doubles_multiply(isa, &product);
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < width; k++) {
            scores[i * width + k] += bench->by_row[i * bench->padded_width + k];
        }
    }
}

void drove_dense_multiply(const struct matrix *matrix, const struct crew *crew, struct range rows,
                          const double *weights, double *scores)
{
    const size_t width = matrix->width;

    memset(scores + rows.first * width, 0, rows.count * width * sizeof *scores);
    for (size_t panel = 0; rows.count > 0 && panel < drove_dense_panels(matrix); panel++) {
        const struct workbench bench = lay_out(matrix, crew, panel);

        copy_weights(&bench, width, weights);
        for (size_t first = rows.first; first < range_end(rows); first += CHUNK) {
            const struct range chunk = {first, smaller(CHUNK, range_end(rows) - first)};

            fetch_chunk(matrix, crew, &bench, chunk);
            add_scores(crew->kernels->isa, &bench, chunk.count, width, scores + first * width);
        }
    }
}

static void square_in_place(size_t count, double *values)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] *= values[i];
    }
}

static void write_transposed(const struct workbench *bench, size_t width, const double *by_output,
                             double *sums)
{
    for (size_t j = 0; j < bench->columns.count; j++) {
        for (size_t k = 0; k < width; k++) {
            sums[(bench->columns.first + j) * width + k] = by_output[k * bench->stride + j];
        }
    }
}

/* Works out r' X, whose rows are long enough to fill the vectors however few the outputs are. */
void drove_dense_sum_columns(const struct matrix *matrix, const struct crew *crew,
                             struct range rows, size_t panel, const struct column_sums *job)
{
    const size_t width = matrix->width;
    const struct workbench bench = lay_out(matrix, crew, panel);
    double *sums = bench.by_columns;
    double *squares = sums + width * bench.stride;
    struct double_product product = {
        .rows = width,
        .columns = bench.stride,
        .left_row_stride = 1,
        .left_depth_stride = width,
        .right = bench.rows,
        .right_stride = bench.stride,
        .result_stride = bench.stride,
    };

    memset(sums, 0, (job->squares != NULL ? 2 : 1) * width * bench.stride * sizeof *sums);
    for (size_t first = rows.first; first < range_end(rows); first += CHUNK) {
        product.depth = smaller(CHUNK, range_end(rows) - first);
        product.left = job->by_row + first * width;
        product.result = sums;
        fetch_chunk(matrix, crew, &bench, (struct range){first, product.depth});
        drove_doubles_multiply(crew->kernels->isa, &product);

        if (job->squares != NULL) {
            square_in_place(product.depth * bench.stride, bench.rows);
            product.result = squares;
            drove_doubles_multiply(crew->kernels->isa, &product);
        }
    }

    write_transposed(&bench, width, sums, job->sums);
    if (job->squares != NULL) {
        write_transposed(&bench, width, squares, job->squares);
    }
}
