#include "train/solve/algebra/sparse.h"

#include "kernels/per_isa.h"
#include "train/solve/algebra/doubles.h"

#define CHAINS 8 /* independent sums, to hide an addition's latency */

/* How many entries ahead to ask for the rows themselves, and for the numbers that they meet. */
#define STREAM_AHEAD 512
#define NARROW_AHEAD 64
#define WIDE_AHEAD 16
#define MOST_PREFETCHED (4 * DOUBLES_PER_LINE)

struct row_product {
    struct streamed_row row;
    size_t width;
    const double *weights;
    double *scores;
};

struct scattering {
    struct streamed_row row;
    size_t position;
    size_t width;
    struct column_sums job;
};

struct strip_scattering {
    const struct placed_entry *entries;
    size_t count;
    size_t width;
    struct column_sums job;
};

ELEMENTWISE void add_multiple(size_t width, double factor, const double *terms, double *sums)
{
#pragma omp simd
    for (size_t k = 0; k < width; k++) {
        sums[k] += factor * terms[k];
    }
}

ELEMENTWISE void prefetch_stream(struct streamed_row row, size_t at)
{
    __builtin_prefetch(row.columns + at + STREAM_AHEAD);
    __builtin_prefetch(row.values + at + STREAM_AHEAD);
}

/* Where the next CHAINS entries should look for what to prefetch. At the very end of the data they
 * ask for their own numbers. */
ELEMENTWISE const uint32_t *later_columns(struct streamed_row row, size_t at)
{
    return row.columns + at + (at + CHAINS + NARROW_AHEAD <= row.readable ? NARROW_AHEAD : 0);
}

/* Asks for the `width` numbers that a later entry will meet. */
ELEMENTWISE void prefetch_wide(struct streamed_row row, size_t at, size_t width,
                               const double *numbers)
{
    if (at + WIDE_AHEAD < row.readable) {
        const double *first = numbers + row.columns[at + WIDE_AHEAD] * width;

        for (size_t k = 0; k < smaller(width, MOST_PREFETCHED); k += DOUBLES_PER_LINE) {
            __builtin_prefetch(first + k);
        }
    }
}

ELEMENTWISE double sparse_dot(struct streamed_row row, const double *weights)
{
    double chains[CHAINS] = {0};
    double tail = 0;
    size_t at = 0;

    for (; at + CHAINS <= row.count; at += CHAINS) {
        const uint32_t *later = later_columns(row, at);

        prefetch_stream(row, at);
        UNROLLED
        for (size_t i = 0; i < CHAINS; i++) {
            __builtin_prefetch(&weights[later[i]], 0, 2);
            chains[i] += row.values[at + i] * weights[row.columns[at + i]];
        }
    }
    for (; at < row.count; at++) {
        __builtin_prefetch(&weights[*later_columns(row, at)], 0, 2);
        tail += row.values[at] * weights[row.columns[at]];
    }
    return ((chains[0] + chains[4]) + (chains[2] + chains[6])) +
           ((chains[1] + chains[5]) + (chains[3] + chains[7])) + tail;
}

/* The scores would otherwise go through memory after each entry. */
ELEMENTWISE void add_four_entries(struct row_product product, size_t at)
{
    const double *terms[4];
    double factors[4];

    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        prefetch_wide(product.row, at + i, product.width, product.weights);
        terms[i] = product.weights + product.row.columns[at + i] * product.width;
        factors[i] = product.row.values[at + i];
    }
#pragma omp simd
    for (size_t k = 0; k < product.width; k++) {
        product.scores[k] = product.scores[k] + factors[0] * terms[0][k] +
                            factors[1] * terms[1][k] + factors[2] * terms[2][k] +
                            factors[3] * terms[3][k];
    }
}

ELEMENTWISE void multiply_row(const struct row_product *given)
{
    const struct row_product product = *given;
    size_t at = 0;

    if (product.width == 1) {
        *product.scores += sparse_dot(product.row, product.weights);
        return;
    }
    for (; at + 4 <= product.row.count; at += 4) {
        add_four_entries(product, at);
    }
    for (; at < product.row.count; at++) {
        add_multiple(product.width, product.row.values[at],
                     product.weights + product.row.columns[at] * product.width, product.scores);
    }
}

ELEMENTWISE double raised(double value, bool is_squared)
{
    return is_squared ? value * value : value;
}

ELEMENTWISE void scatter_narrow(struct streamed_row row, double factor, bool is_squared,
                                double *sums)
{
    size_t at = 0;

    for (; at + CHAINS <= row.count; at += CHAINS) {
        const uint32_t *later = later_columns(row, at);

        prefetch_stream(row, at);
        UNROLLED
        for (size_t i = 0; i < CHAINS; i++) {
            __builtin_prefetch(&sums[later[i]], 1);
            sums[row.columns[at + i]] += raised(row.values[at + i], is_squared) * factor;
        }
    }
    for (; at < row.count; at++) {
        __builtin_prefetch(&sums[*later_columns(row, at)], 1);
        sums[row.columns[at]] += raised(row.values[at], is_squared) * factor;
    }
}

ELEMENTWISE void add_entry(struct column_sums job, size_t width, struct placed_entry entry)
{
    const double *factors = job.by_row + entry.position * width;

    add_multiple(width, entry.value, factors, job.sums + entry.column * width);
    if (job.squares != NULL) {
        add_multiple(width, raised(entry.value, true), factors, job.squares + entry.column * width);
    }
}

ELEMENTWISE void scatter_row(const struct scattering *given)
{
    const struct scattering all = *given;
    const double factor = all.job.by_row[all.position * all.width];

    if (all.width > 1) {
        for (size_t i = 0; i < all.row.count; i++) {
            prefetch_wide(all.row, i, all.width, all.job.sums);
            add_entry(all.job, all.width,
                      (struct placed_entry){(uint32_t)all.position, all.row.columns[i],
                                            all.row.values[i]});
        }
    } else if (factor != 0) {
        scatter_narrow(all.row, factor, false, all.job.sums);
        if (all.job.squares != NULL) {
            scatter_narrow(all.row, factor, true, all.job.squares);
        }
    }
}

ELEMENTWISE void scatter_entries(const struct strip_scattering *given)
{
    const struct strip_scattering all = *given;

    if (all.width > 1) {
        for (size_t i = 0; i < all.count; i++) {
            add_entry(all.job, all.width, all.entries[i]);
        }
        return;
    }
    for (size_t i = 0; i < all.count; i++) {
        const struct placed_entry entry = all.entries[i];
        const double factor = all.job.by_row[entry.position];

        __builtin_prefetch(all.entries + i + STREAM_AHEAD);
        all.job.sums[entry.column] += entry.value * factor;
        if (all.job.squares != NULL) {
            all.job.squares[entry.column] += raised(entry.value, true) * factor;
        }
    }
}

COMPILE_PER_ISA(multiply_row, const struct row_product *)
COMPILE_PER_ISA(scatter_row, const struct scattering *)
COMPILE_PER_ISA(scatter_entries, const struct strip_scattering *)

void drove_sparse_multiply(enum isa isa, const struct streamed_row *row, size_t width,
                           const double *weights, double *scores)
{
    static void (*const multiply[ISA_COUNT])(const struct row_product *) = PER_ISA(multiply_row);

    multiply[isa](&(struct row_product){*row, width, weights, scores});
}

void drove_sparse_add_row(enum isa isa, const struct streamed_row *row, size_t position,
                          size_t width, const struct column_sums *job)
{
    static void (*const scatter[ISA_COUNT])(const struct scattering *) = PER_ISA(scatter_row);

    scatter[isa](&(struct scattering){*row, position, width, *job});
}

void drove_sparse_add_entries(enum isa isa, const struct placed_entry *entries, size_t count,
                              size_t width, const struct column_sums *job)
{
    static void (*const scatter[ISA_COUNT])(const struct strip_scattering *) =
        PER_ISA(scatter_entries);

    scatter[isa](&(struct strip_scattering){entries, count, width, *job});
}
