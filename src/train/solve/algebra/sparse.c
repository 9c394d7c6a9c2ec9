#include "train/solve/algebra/sparse.h"

#include "kernels/per_isa.h"
#include "train/solve/algebra/doubles.h"

#define CHAINS 8 /* independent sums, to hide an addition's latency */

/* How many entries ahead to ask for the rows themselves, and for the numbers that they meet. */
#define STREAM_AHEAD 512
#define NARROW_AHEAD 64
#define WIDE_AHEAD 16
#define MOST_PREFETCHED (4 * DOUBLES_PER_LINE)

/* A shorter vector stays in the core's own cache, and asking for its numbers only costs time. */
#define FEWEST_PREFETCHED 65536

/* A row that others follow in memory, so that a product can look ahead into them. */
struct streamed_row {
    size_t count;
    const uint32_t *columns;
    const float *values;
    size_t horizon; /* how many columns it may look at, its own included */
};

struct sweep {
    const struct matrix *matrix;
    const struct crew *crew;
    struct range rows;
    const double *weights;
    double *scores;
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

/* Mapped rows may be read only to the end of their block. */
ELEMENTWISE struct streamed_row streamed_row_at(const struct sweep *sweep, size_t position)
{
    const struct matrix *matrix = sweep->matrix;
    const struct rows *rows = &matrix->view->data->rows;
    const struct sparse_row entries = sparse_row_at(matrix, sweep->crew, position);
    const size_t row = view_row(matrix->view, position);
    const size_t end = rows->mapping != NULL
                           ? smaller(round_up(row + 1, rows->mapping->block_rows), rows->count)
                           : rows->count;
    const bool looks_ahead = matrix->features * matrix->width >= FEWEST_PREFETCHED;

    return (struct streamed_row){entries.count, entries.columns, entries.values,
                                 looks_ahead ? rows->starts[end] - rows->starts[row] : 0};
}

ELEMENTWISE void prefetch_stream(struct streamed_row row, size_t at)
{
    __builtin_prefetch(row.columns + at + STREAM_AHEAD);
    __builtin_prefetch(row.values + at + STREAM_AHEAD);
}

/* Asks for the numbers that `count` later entries will meet. */
ELEMENTWISE void prefetch_narrow(struct streamed_row row, size_t at, size_t count,
                                 const double *numbers)
{
    if (at + NARROW_AHEAD + count <= row.horizon) {
        UNROLLED
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&numbers[row.columns[at + NARROW_AHEAD + i]], 0, 2);
        }
    }
}

/* Asks for the `width` numbers that a later entry will meet. */
ELEMENTWISE void prefetch_wide(struct streamed_row row, size_t at, size_t width,
                               const double *numbers)
{
    if (at + WIDE_AHEAD < row.horizon) {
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
        prefetch_stream(row, at);
        prefetch_narrow(row, at, CHAINS, weights);
        UNROLLED
        for (size_t i = 0; i < CHAINS; i++) {
            chains[i] += row.values[at + i] * weights[row.columns[at + i]];
        }
    }
    for (; at < row.count; at++) {
        prefetch_narrow(row, at, 1, weights);
        tail += row.values[at] * weights[row.columns[at]];
    }
    return ((chains[0] + chains[4]) + (chains[2] + chains[6])) +
           ((chains[1] + chains[5]) + (chains[3] + chains[7])) + tail;
}

/* The scores would otherwise go through memory after each entry. */
ELEMENTWISE void add_four_entries(struct streamed_row row, size_t at, size_t width,
                                  const double *weights, double *scores)
{
    const double *terms[4];
    double factors[4];

    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        prefetch_wide(row, at + i, width, weights);
        terms[i] = weights + row.columns[at + i] * width;
        factors[i] = row.values[at + i];
    }
#pragma omp simd
    for (size_t k = 0; k < width; k++) {
        scores[k] = scores[k] + factors[0] * terms[0][k] + factors[1] * terms[1][k] +
                    factors[2] * terms[2][k] + factors[3] * terms[3][k];
    }
}

ELEMENTWISE void add_scores(struct streamed_row row, size_t width, const double *weights,
                            double *scores)
{
    size_t at = 0;

    for (; at + 4 <= row.count; at += 4) {
        add_four_entries(row, at, width, weights, scores);
    }
    for (; at < row.count; at++) {
        add_multiple(width, row.values[at], weights + row.columns[at] * width, scores);
    }
}

ELEMENTWISE void multiply_rows(const struct sweep *given)
{
    const struct sweep sweep = *given;
    const size_t width = sweep.matrix->width;
    const double *of_ones = sweep.weights + sweep.matrix->features * width;

    for (size_t position = sweep.rows.first; position < range_end(sweep.rows); position++) {
        const struct streamed_row row = streamed_row_at(&sweep, position);
        double *scores = sweep.scores + position * width;

        if (width == 1) {
            *scores = *of_ones + sparse_dot(row, sweep.weights);
        } else {
            memcpy(scores, of_ones, width * sizeof *scores);
            add_scores(row, width, sweep.weights, scores);
        }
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
        prefetch_stream(row, at);
        prefetch_narrow(row, at, CHAINS, sums);
        UNROLLED
        for (size_t i = 0; i < CHAINS; i++) {
            sums[row.columns[at + i]] += raised(row.values[at + i], is_squared) * factor;
        }
    }
    for (; at < row.count; at++) {
        prefetch_narrow(row, at, 1, sums);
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

ELEMENTWISE void scatter_wide(struct streamed_row row, size_t position, size_t width,
                              struct column_sums job)
{
    for (size_t i = 0; i < row.count; i++) {
        prefetch_wide(row, i, width, job.sums);
        add_entry(job, width,
                  (struct placed_entry){(uint32_t)position, row.columns[i], row.values[i]});
    }
}

ELEMENTWISE void scatter_rows(const struct sweep *given)
{
    const struct sweep sweep = *given;
    const struct column_sums job = sweep.job;
    const size_t width = sweep.matrix->width;

    for (size_t position = sweep.rows.first; position < range_end(sweep.rows); position++) {
        const struct streamed_row row = streamed_row_at(&sweep, position);
        const double factor = job.by_row[position * width];

        if (width > 1) {
            scatter_wide(row, position, width, job);
        } else if (factor != 0) {
            scatter_narrow(row, factor, false, job.sums);
            if (job.squares != NULL) {
                scatter_narrow(row, factor, true, job.squares);
            }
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

COMPILE_PER_ISA(multiply_rows, const struct sweep *)
COMPILE_PER_ISA(scatter_rows, const struct sweep *)
COMPILE_PER_ISA(scatter_entries, const struct strip_scattering *)

void drove_sparse_multiply(const struct matrix *matrix, const struct crew *crew, struct range rows,
                           const double *weights, double *scores)
{
    static void (*const multiply[ISA_COUNT])(const struct sweep *) = PER_ISA(multiply_rows);

    multiply[crew->kernels->isa](
        &(struct sweep){matrix, crew, rows, .weights = weights, .scores = scores});
}

void drove_sparse_sum_columns(const struct matrix *matrix, const struct crew *crew,
                              struct range rows, const struct column_sums *job)
{
    static void (*const scatter[ISA_COUNT])(const struct sweep *) = PER_ISA(scatter_rows);

    clear_columns(job, (struct range){0, matrix->features}, matrix->width);
    scatter[crew->kernels->isa](&(struct sweep){matrix, crew, rows, .job = *job});
}

void drove_sparse_add_entries(enum isa isa, const struct placed_entry *entries, size_t count,
                              size_t width, const struct column_sums *job)
{
    static void (*const scatter[ISA_COUNT])(const struct strip_scattering *) =
        PER_ISA(scatter_entries);

    scatter[isa](&(struct strip_scattering){entries, count, width, *job});
}
