#include "study/inspect/sparsity.h"

#include "base/sizes.h"
#include "study/inspect/positions.h"

#include <math.h>
#include <string.h>

#define ROWS_PER_PASS 64 /* one bit each */
#define MOST_CANDIDATES ((size_t)1 << 18)
#define OVERLAP_WORK 4e8

/* A row overlaps no more rows than its features' frequencies add up to. */
struct candidate {
    size_t position;
    size_t bound;
};

static bool is_present(float value)
{
    return fabsf(value) > 0;
}

/* Returns the highest frequency. */
static size_t count_entries(const struct row_reader *reader, uint32_t *frequencies,
                            struct sparsity *sparsity)
{
    size_t highest = 0;

    for (size_t position = 0; position < reader->view->count; position++) {
        const struct sparse_row row = row_at(reader, position);
        size_t present = 0;

        for (size_t i = 0; i < row.count; i++) {
            frequencies[row.columns[i]] += is_present(row.values[i]);
            present += is_present(row.values[i]);
            sparsity->missing += isnan(row.values[i]) != 0;
        }
        sparsity->nonzeros += present;
        sparsity->omega = larger(sparsity->omega, present);
    }

    for (size_t j = 0; j < features_of(reader); j++) {
        highest = larger(highest, frequencies[j]);
    }
    return highest;
}

static int by_falling_bound(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    if (a->bound != b->bound) {
        return a->bound > b->bound ? -1 : 1;
    }
    return (a->position > b->position) - (a->position < b->position);
}

/* Of each stretch of rows, the one with the highest bound. */
static void rank_candidates(const struct row_reader *reader, const uint32_t *frequencies,
                            struct candidate *candidates, size_t count)
{
    const size_t rows = reader->view->count;

    for (size_t position = 0; position < rows; position++) {
        const struct sparse_row row = row_at(reader, position);
        struct candidate *candidate = &candidates[position * count / rows];
        size_t bound = 0;

        for (size_t i = 0; i < row.count; i++) {
            bound += is_present(row.values[i]) ? frequencies[row.columns[i]] : 0;
        }
        if (bound >= candidate->bound) {
            *candidate = (struct candidate){position, bound};
        }
    }
    qsort(candidates, count, sizeof *candidates, by_falling_bound);
}

/* The most rows that one of the candidates overlaps. Bit c of holders[j] says that candidate c has
 * feature j, so one pass over the rows serves them all. */
static size_t most_overlaps(const struct row_reader *reader, const struct candidate *candidates,
                            size_t count, uint64_t *holders)
{
    size_t overlaps[ROWS_PER_PASS] = {0};
    size_t most = 0;

    memset(holders, 0, features_of(reader) * sizeof *holders);
    for (size_t c = 0; c < count; c++) {
        const struct sparse_row row = row_at(reader, candidates[c].position);

        for (size_t i = 0; i < row.count; i++) {
            holders[row.columns[i]] |= (uint64_t)is_present(row.values[i]) << c;
        }
    }

    for (size_t position = 0; position < reader->view->count; position++) {
        const struct sparse_row row = row_at(reader, position);
        uint64_t met = 0;

        for (size_t i = 0; i < row.count; i++) {
            met |= is_present(row.values[i]) ? holders[row.columns[i]] : 0;
        }
        for (; met != 0; met &= met - 1) {
            overlaps[__builtin_ctzll(met)]++;
        }
    }

    for (size_t c = 0; c < count; c++) {
        most = larger(most, overlaps[c]);
    }
    return most;
}

bool drove_sparsity(const struct row_reader *reader, const struct profile *profile,
                    struct sparsity *sparsity, drove_error *error)
{
    const size_t rows = reader->view->count;
    const size_t count = smaller(rows, MOST_CANDIDATES);
    const double pass_work = (double)(profile->entries + ROWS_PER_PASS * rows);
    const size_t affordable = ROWS_PER_PASS * (size_t)ceil(OVERLAP_WORK / pass_work);
    struct pool pool = {.error = error};
    uint32_t *frequencies = drove_pool_take_zeroed(&pool, features_of(reader), sizeof *frequencies);
    uint64_t *holders = drove_pool_take(&pool, features_of(reader), sizeof *holders);
    struct candidate *candidates = drove_pool_take_zeroed(&pool, count, sizeof *candidates);

    *sparsity = (struct sparsity){0};
    if (pool.failed) {
        drove_pool_free(&pool);
        return false;
    }

    size_t most = count_entries(reader, frequencies, sparsity);
    size_t tried = 0;

    sparsity->delta = (double)most / (double)rows;
    rank_candidates(reader, frequencies, candidates, count);
    while (tried < smaller(count, affordable) && most < smaller(candidates[tried].bound, rows)) {
        const size_t next = smaller(ROWS_PER_PASS, count - tried);

        most = larger(most, most_overlaps(reader, candidates + tried, next, holders));
        tried += next;
    }

    /* The rows that were not tried cannot beat the bound of the best among them. */
    const size_t best_untried = count < rows ? 0 : tried;

    sparsity->rho = (double)most / (double)rows;
    sparsity->rho_sampled =
        best_untried < count && most < smaller(candidates[best_untried].bound, rows);
    drove_pool_free(&pool);
    return true;
}
