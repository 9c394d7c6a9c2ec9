/* Vectors are made orthonormal by Cholesky QR: with V'V = R'R, they become V / R. That takes only
 * two products, but squares the condition number, so it is repeated until they were nearly
 * orthogonal to begin with. */
#include "train/solve/subspace/basis.h"

#include "base/random.h"
#include "train/solve/algebra/doubles.h"

#include <math.h>
#include <string.h>

#define ROWS_AT_ONCE ((size_t)48)

/* Shares of a column's squared length. */
#define LEAST_NEW_SHARE 1e-12
#define SAFE_NEW_SHARE 1e-3

#define MOST_ROUNDS 8

void drove_basis_space_take(struct basis_space *space, size_t rows, size_t count, struct crew *crew,
                            struct pool *pool)
{
    const size_t width = round_up(count, DOUBLES_PER_LINE);
    const size_t small_bytes = width * width * sizeof(double);

    /* The blocks' sums take no more room than the vectors. */
    const size_t blocks = drove_block_count(rows / width, (double)(width * width));

    *space = (struct basis_space){
        .rows = rows,
        .count = count,
        .width = width,
        .blocks = drove_cut_evenly(rows, blocks),
        .block_sums = drove_pool_take(pool, blocks, small_bytes),
        .factor = drove_pool_take(pool, 1, small_bytes),
        .shares = drove_pool_take(pool, count, sizeof(double)),
    };
    crew_needs(crew, 0, ROWS_AT_ONCE * width);
}

static void sum_block(const struct basis_space *space, enum isa isa, size_t block, const double *a,
                      const double *b)
{
    const size_t width = space->width;
    const size_t end = space->blocks.starts[block + 1];
    struct double_product product = {
        .rows = width,
        .columns = width,
        .left_row_stride = 1,
        .left_depth_stride = width,
        .right_stride = width,
        .result = space->block_sums + block * width * width,
        .result_stride = width,
    };

    memset(product.result, 0, width * width * sizeof(double));
    for (size_t first = space->blocks.starts[block]; first < end; first += ROWS_AT_ONCE) {
        product.depth = smaller(ROWS_AT_ONCE, end - first);
        product.left = a + first * width;
        product.right = b + first * width;
        drove_doubles_multiply(isa, &product);
    }
}

double *drove_basis_overlaps(const struct basis_space *space, const struct crew *crew,
                             const double *a, const double *b)
{
    const enum isa isa = crew->kernels->isa;
    const size_t size = space->width * space->width;
    const struct range blocks = crew_share(crew, space->blocks.count);
    const struct range own = crew_share(crew, size);
    double *total = space->block_sums + own.first;

    for (size_t block = blocks.first; block < range_end(blocks); block++) {
        sum_block(space, isa, block, a, b);
    }
    crew_wait(crew);

    for (size_t block = 1; block < space->blocks.count; block++) {
        drove_doubles_add(isa, own.count, total, 1, total + block * size, total);
    }
    crew_wait(crew);
    return space->block_sums;
}

void drove_basis_combine(const struct basis_space *space, const struct crew *crew,
                         const double *vectors, const double *small, double *result)
{
    const size_t width = space->width;
    const struct range own = drove_crew_part(crew, &space->blocks);
    struct double_product product = {
        .columns = width,
        .depth = space->count,
        .left_row_stride = width,
        .left_depth_stride = 1,
        .right = small,
        .right_stride = width,
        .result = crew->scratch,
        .result_stride = width,
    };

    for (size_t first = own.first; first < range_end(own); first += ROWS_AT_ONCE) {
        product.rows = smaller(ROWS_AT_ONCE, range_end(own) - first);
        product.left = vectors + first * width;
        memset(product.result, 0, product.rows * width * sizeof(double));
        drove_doubles_multiply(crew->kernels->isa, &product);
        memcpy(result + first * width, product.result, product.rows * width * sizeof(double));
    }
}

/* Replaces the upper triangle of V'V by R. A column that adds nothing gets a row of zeros. */
static void factorize(const struct basis_space *space, enum isa isa, double *overlaps)
{
    const size_t count = space->count;
    const size_t width = space->width;

    for (size_t k = 0; k < count; k++) {
        double *row = overlaps + k * width;
        const double squared_length = row[k];

        for (size_t earlier = 0; earlier < k; earlier++) {
            const double *above = overlaps + earlier * width;

            drove_doubles_add(isa, count - k, row + k, -above[k], above + k, row + k);
        }

        const bool is_new = row[k] > LEAST_NEW_SHARE * squared_length;
        const double scale = is_new ? 1 / sqrt(row[k]) : 0;

        space->shares[k] = is_new ? row[k] / squared_length : 0;
        for (size_t i = k; i < count; i++) {
            row[i] *= scale;
        }
    }
}

/* By back substitution, into `factor`. */
static void invert(const struct basis_space *space, enum isa isa, const double *triangle)
{
    const size_t count = space->count;
    const size_t width = space->width;

    memset(space->factor, 0, width * width * sizeof(double));
    for (size_t k = count; k-- > 0;) {
        double *row = space->factor + k * width;

        if (space->shares[k] == 0) {
            continue;
        }
        row[k] = 1 / triangle[k * width + k];
        for (size_t later = k + 1; later < count; later++) {
            drove_doubles_add(isa, count - later, row + later,
                              -triangle[k * width + later] * row[k],
                              space->factor + later * width + later, row + later);
        }
    }
}

static void draw_column(const struct basis_space *space, const struct crew *crew, size_t column,
                        size_t round, double *basis)
{
    const struct range own = drove_crew_part(crew, &space->blocks);
    const uint64_t key = random_key(round, FOR_SEARCH, column);

    for (size_t j = own.first; j < range_end(own); j++) {
        basis[j * space->width + column] = 2 * random_uniform(key, j) - 1;
    }
}

void drove_basis_orthonormalize(const struct basis_space *space, const struct crew *crew,
                                const double *vectors, double *basis)
{
    double least_share = 0;

    for (size_t round = 0; least_share < SAFE_NEW_SHARE && round < MOST_ROUNDS; round++) {
        double *overlaps = drove_basis_overlaps(space, crew, vectors, vectors);

        if (crew_leads(crew)) {
            factorize(space, crew->kernels->isa, overlaps);
            invert(space, crew->kernels->isa, overlaps);
        }
        crew_wait(crew);

        drove_basis_combine(space, crew, vectors, space->factor, basis);
        least_share = 1;
        for (size_t k = 0; k < space->count; k++) {
            least_share = fmin(least_share, space->shares[k]);
            if (space->shares[k] == 0) {
                draw_column(space, crew, k, round, basis);
            }
        }
        vectors = basis;
    }
}
