/* A narrow H is formed and factored. That tells a singular matrix from a badly scaled one, and its
 * smallest eigenvalue is quickly found as the inverse's largest. A wide H is only ever multiplied
 * by, one pass over the rows each time. */
#include "study/inspect/hessian.h"

#include "base/sizes.h"
#include "data/curvature.h"
#include "study/inspect/lanczos.h"
#include "study/inspect/positions.h"

#include <math.h>
#include <string.h>

#define WIDEST_FORMED 2048
#define FORMING_WORK 3e10 /* multiplications */
#define PASSES_WORK 1.5e9
#define BLOCK_ROWS 4

/* Features are floats, so one that depends on the others still keeps some 1e-15 of its square. */
#define LEAST_PIVOT_SHARE 1e-12

/* Only the lower triangle is used. The intercept comes last. */
struct square {
    size_t size;
    double *cells;
};

static void multiply_by_passing(const void *context, const double *vector, double *product)
{
    const struct row_reader *reader = context;

    drove_apply_hessian(reader, reader->view->count, vector, product);
}

static void add_sparse_rows(const struct row_reader *reader, const struct square *hessian)
{
    double *intercept_line = hessian->cells + features_of(reader) * hessian->size;

    for (size_t position = 0; position < reader->view->count; position++) {
        const struct sparse_row row = row_at(reader, position);
        const double weight = weight_at(reader, position) / (double)reader->view->count;

        for (size_t i = 0; i < row.count; i++) {
            const double weighted = weight * row.values[i];

            for (size_t j = 0; j <= i; j++) {
                const size_t line = larger(row.columns[i], row.columns[j]);
                const size_t column = smaller(row.columns[i], row.columns[j]);

                hessian->cells[line * hessian->size + column] += weighted * row.values[j];
            }
            intercept_line[row.columns[i]] += weighted;
        }
        intercept_line[features_of(reader)] += weight;
    }
}

/* Four rows at a time, each times the root of its weight, so that H passes through the cache a
 * quarter as often. `block` is [BLOCK_ROWS x size]. */
static void add_dense_rows(const struct row_reader *reader, const struct square *hessian,
                           double *block)
{
    const size_t count = reader->view->count;
    const size_t size = hessian->size;
    const double *a = block;
    const double *b = a + size;
    const double *c = b + size;
    const double *d = c + size;

    for (size_t first = 0; first < count; first += BLOCK_ROWS) {
        memset(block, 0, BLOCK_ROWS * size * sizeof *block);
        for (size_t r = 0; r < smaller(BLOCK_ROWS, count - first); r++) {
            const struct sparse_row row = row_at(reader, first + r);
            const double root = sqrt(weight_at(reader, first + r) / (double)count);

            for (size_t j = 0; j < size; j++) {
                block[r * size + j] = j < row.count ? root * row.values[j] : root;
            }
        }

        for (size_t i = 0; i < size; i++) {
            const double factors[] = {a[i], b[i], c[i], d[i]};
            double *line = hessian->cells + i * size;

#pragma omp simd
            for (size_t j = 0; j < i + 1; j++) {
                line[j] += (factors[0] * a[j] + factors[1] * b[j]) +
                           (factors[2] * c[j] + factors[3] * d[j]);
            }
        }
    }
}

static void multiply_by_square(const void *context, const double *vector, double *product)
{
    const struct square *square = context;

    for (size_t i = 0; i < square->size; i++) {
        const double *line = square->cells + i * square->size;

        product[i] = line[i] * vector[i];
        for (size_t j = 0; j < i; j++) {
            product[i] += line[j] * vector[j];
            product[j] += line[j] * vector[i];
        }
    }
}

static double minus_dot(double start, size_t count, const double *a, const double *b)
{
#pragma omp simd reduction(+ : start)
    for (size_t i = 0; i < count; i++) {
        start -= a[i] * b[i];
    }
    return start;
}

/* Cholesky's H = L L^T, in place. False if H is singular. */
static bool factor(const struct square *square)
{
    for (size_t i = 0; i < square->size; i++) {
        double *line = square->cells + i * square->size;

        for (size_t j = 0; j < i; j++) {
            const double *earlier = square->cells + j * square->size;

            line[j] = minus_dot(line[j], j, line, earlier) / earlier[j];
        }

        const double pivot = minus_dot(line[i], i, line, line);

        if (!(pivot > LEAST_PIVOT_SHARE * line[i])) {
            return false;
        }
        line[i] = sqrt(pivot);
    }
    return true;
}

/* Solves L L^T product = vector. */
static void multiply_by_inverse(const void *context, const double *vector, double *product)
{
    const struct square *square = context;

    for (size_t i = 0; i < square->size; i++) {
        const double *line = square->cells + i * square->size;

        product[i] = minus_dot(vector[i], i, line, product) / line[i];
    }
    for (size_t i = square->size; i-- > 0;) {
        const double *line = square->cells + i * square->size;

        product[i] /= line[i];
        for (size_t j = 0; j < i; j++) {
            product[j] -= line[j] * product[i];
        }
    }
}

static bool measure_formed(const struct row_reader *reader, struct curvature *curvature,
                           drove_error *error)
{
    const size_t size = features_of(reader) + 1;
    const struct square hessian = {
        size, drove_allocate((size + BLOCK_ROWS) * size, sizeof(double), error)};
    const struct symmetric matrix = {size, multiply_by_square, &hessian};
    const struct symmetric inverse = {size, multiply_by_inverse, &hessian};
    struct extremes extremes = {0};

    if (hessian.cells == NULL) {
        return false;
    }
    if (has_whole_rows(reader->view)) {
        add_dense_rows(reader, &hessian, hessian.cells + size * size);
    } else {
        add_sparse_rows(reader, &hessian);
    }

    bool measured = drove_extreme_eigenvalues(&matrix, 0, &extremes, error);

    *curvature = (struct curvature){extremes.largest, NAN, 0};
    if (measured && size <= reader->view->count && factor(&hessian)) {
        measured = drove_extreme_eigenvalues(&inverse, 0, &extremes, error);
        curvature->smallest = 1 / extremes.largest;
        curvature->smallest_at_most = curvature->smallest;
    }
    free(hessian.cells);
    return measured;
}

bool drove_hessian_extremes(const struct row_reader *reader, const struct profile *profile,
                            struct curvature *curvature, drove_error *error)
{
    const size_t size = features_of(reader) + 1;
    const size_t rows = reader->view->count;
    const double entries = (double)profile->entries;

    if (size <= WIDEST_FORMED && entries * entries / (double)rows / 2 <= FORMING_WORK) {
        return measure_formed(reader, curvature, error);
    }

    /* In ratings, the users' columns add up to the intercept's. */
    const bool singular = size > rows || reader->view->data->rows.layout == LAYOUT_PAIRS;
    const size_t steps = singular ? 0 : (size_t)(PASSES_WORK / (2 * entries + 8 * (double)size));
    const struct symmetric matrix = {size, multiply_by_passing, reader};
    struct extremes extremes = {0};

    if (!drove_extreme_eigenvalues(&matrix, steps, &extremes, error)) {
        return false;
    }
    *curvature = (struct curvature){extremes.largest, NAN, 0};
    if (!singular && extremes.smallest > EIGENVALUE_FLOOR * extremes.largest) {
        curvature->smallest = extremes.smallest_settled ? extremes.smallest : NAN;
        curvature->smallest_at_most = extremes.smallest;
    }
    return true;
}
