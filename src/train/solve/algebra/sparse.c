#include "train/solve/algebra/sparse.h"

#include "kernels/per_isa.h"

#include <string.h>

#define CHAINS 4 /* independent sums, to hide an addition's latency */
#define ENTRIES_AHEAD 32

struct row_product {
    struct sparse_row row;
    size_t width;
    const double *weights;
    double *scores;
};

struct scattering {
    struct sparse_row row;
    size_t position;
    size_t width;
    struct column_sums job;
};

struct gathering {
    struct sparse_columns columns;
    size_t width;
    struct column_sums job;
    double *room;
};

ELEMENTWISE void add_multiple(size_t width, double factor, const double *terms, double *sums)
{
#pragma omp simd
    for (size_t k = 0; k < width; k++) {
        sums[k] += factor * terms[k];
    }
}

static double sparse_dot(struct sparse_row row, const double *weights)
{
    double chains[CHAINS] = {0};
    size_t at = 0;

    for (; at + CHAINS <= row.count; at += CHAINS) {
        chains[0] += row.values[at] * weights[row.columns[at]];
        chains[1] += row.values[at + 1] * weights[row.columns[at + 1]];
        chains[2] += row.values[at + 2] * weights[row.columns[at + 2]];
        chains[3] += row.values[at + 3] * weights[row.columns[at + 3]];
    }
    for (; at < row.count; at++) {
        chains[0] += row.values[at] * weights[row.columns[at]];
    }
    return (chains[0] + chains[1]) + (chains[2] + chains[3]);
}

ELEMENTWISE void multiply_wide(const struct row_product *given)
{
    const struct row_product product = *given;

    for (size_t i = 0; i < product.row.count; i++) {
        add_multiple(product.width, product.row.values[i],
                     product.weights + product.row.columns[i] * product.width, product.scores);
    }
}

ELEMENTWISE void scatter_wide(const struct scattering *given)
{
    const struct scattering all = *given;
    const double *factors = all.job.by_row + all.position * all.width;

    for (size_t i = 0; i < all.row.count; i++) {
        const size_t at = all.row.columns[i] * all.width;
        const double value = all.row.values[i];

        add_multiple(all.width, value, factors, all.job.sums + at);
        if (all.job.squares != NULL) {
            add_multiple(all.width, value * value, factors, all.job.squares + at);
        }
    }
}

/* sums += the entries up to `end` or to the row at `limit`. Returns where it stopped. */
ELEMENTWISE size_t gather_group(const struct gathering *all, size_t at, size_t end, size_t limit,
                                double *sums, double *squares)
{
    for (; at < end && all->columns.positions[at] < limit; at++) {
        const double value = all->columns.values[at];
        const double *factors = all->job.by_row + all->columns.positions[at] * all->width;

        add_multiple(all->width, value, factors, sums);
        if (squares != NULL) {
            add_multiple(all->width, value * value, factors, squares);
        }
    }
    return at;
}

ELEMENTWISE void gather_wide(const struct gathering *given)
{
    const struct gathering all = *given;
    const size_t width = all.width;
    size_t at = all.columns.start;

    for (size_t j = all.columns.columns.first; j < range_end(all.columns.columns); j++) {
        double *sums = all.job.sums + j * width;
        double *squares = all.job.squares != NULL ? all.job.squares + j * width : NULL;

        memset(all.room, 0, 2 * width * sizeof(double));
        memset(sums, 0, width * sizeof(double));
        if (squares != NULL) {
            memset(squares, 0, width * sizeof(double));
        }

        at = gather_group(&all, at, all.columns.ends[j], all.columns.second_group, sums, squares);
        at = gather_group(&all, at, all.columns.ends[j], SIZE_MAX, all.room,
                          squares != NULL ? all.room + width : NULL);

        add_multiple(width, 1, all.room, sums);
        if (squares != NULL) {
            add_multiple(width, 1, all.room + width, squares);
        }
    }
}

COMPILE_PER_ISA(multiply_wide, const struct row_product *)
COMPILE_PER_ISA(scatter_wide, const struct scattering *)
COMPILE_PER_ISA(gather_wide, const struct gathering *)

void drove_sparse_multiply(enum isa isa, const struct sparse_row *row, size_t width,
                           const double *weights, double *scores)
{
    static void (*const multiply[ISA_COUNT])(const struct row_product *) = PER_ISA(multiply_wide);

    if (width == 1) {
        *scores += sparse_dot(*row, weights);
    } else {
        multiply[isa](&(struct row_product){*row, width, weights, scores});
    }
}

ELEMENTWISE double raised(double value, bool is_squared)
{
    return is_squared ? value * value : value;
}

ELEMENTWISE void scatter_narrow(struct sparse_row row, double factor, bool is_squared, double *sums)
{
    size_t at = 0;

    for (; at + ENTRIES_AHEAD < row.count; at++) {
        __builtin_prefetch(&sums[row.columns[at + ENTRIES_AHEAD]], 1);
        sums[row.columns[at]] += raised(row.values[at], is_squared) * factor;
    }
    for (; at < row.count; at++) {
        sums[row.columns[at]] += raised(row.values[at], is_squared) * factor;
    }
}

void drove_sparse_add_row(enum isa isa, const struct sparse_row *row, size_t position, size_t width,
                          const struct column_sums *job)
{
    static void (*const scatter[ISA_COUNT])(const struct scattering *) = PER_ISA(scatter_wide);
    const double factor = job->by_row[position * width];

    if (width > 1) {
        scatter[isa](&(struct scattering){*row, position, width, *job});
    } else if (factor != 0) {
        scatter_narrow(*row, factor, false, job->sums);
        if (job->squares != NULL) {
            scatter_narrow(*row, factor, true, job->squares);
        }
    }
}

ELEMENTWISE void gather_narrow(struct sparse_columns columns, const double *by_row, bool is_squared,
                               double *sums)
{
    size_t at = columns.start;

    for (size_t j = columns.columns.first; j < range_end(columns.columns); j++) {
        const size_t end = columns.ends[j];
        double first = 0;
        double second = 0;

        for (; at < end && columns.positions[at] < columns.second_group; at++) {
            first += raised(columns.values[at], is_squared) * by_row[columns.positions[at]];
        }
        for (; at < end; at++) {
            second += raised(columns.values[at], is_squared) * by_row[columns.positions[at]];
        }
        sums[j] = first + second;
    }
}

void drove_sparse_sum_columns(enum isa isa, const struct sparse_columns *columns, size_t width,
                              const struct column_sums *job, double *room)
{
    static void (*const gather[ISA_COUNT])(const struct gathering *) = PER_ISA(gather_wide);

    if (width > 1) {
        gather[isa](&(struct gathering){*columns, width, *job, room});
        return;
    }
    gather_narrow(*columns, job->by_row, false, job->sums);
    if (job->squares != NULL) {
        gather_narrow(*columns, job->by_row, true, job->squares);
    }
}
