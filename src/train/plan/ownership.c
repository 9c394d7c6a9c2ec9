#include "train/plan/ownership.h"

#include <math.h>

/* What a step pays for each column and each cache line that it touches, counted in entries of an
 * embedding one wide. */
#define COLUMN_COST 4.0
#define LINE_COST 36.0

#define SAMPLES_OF_A_RUN 8

static size_t first_of_run(size_t run)
{
    const size_t shift = larger(run >> RUN_BITS, 1) - 1;

    return (run - (shift << RUN_BITS)) << shift;
}

/* Of a column with so many entries in the mean batch. */
static double cost_of_column(double entries, size_t width)
{
    const double in_line = (double)larger(FLOATS_PER_LINE / width, 1);
    const double is_touched = -expm1(-entries);
    const double line_is_touched = -expm1(-entries * in_line);

    return entries + COLUMN_COST * is_touched +
           LINE_COST / (double)width * line_is_touched / in_line;
}

static double cost_of_run(const struct profile *profile, const struct tensor *embedding,
                          size_t batch, size_t run)
{
    const size_t first = first_of_run(run);
    const size_t count = smaller(first_of_run(run + 1), embedding->rows) - first;
    const size_t samples = smaller(count, SAMPLES_OF_A_RUN);
    double cost = 0;

    for (size_t i = 0; i < samples; i++) {
        const size_t column = first + share_of(count, i, samples).first;

        cost += cost_of_column(share_of_rows(profile, column) * (double)batch, embedding->width);
    }
    return cost * (double)count / (double)samples;
}

/* Every worker sends every owner a bucket, so there are never more of those than entries. */
static size_t count_owners(const struct profile *profile, size_t batch, size_t workers)
{
    return clamp((size_t)(entries_per_row(profile) * (double)batch) / workers, 1, workers);
}

struct ownership drove_share_columns(const struct profile *profile, const struct tensor *embedding,
                                     size_t batch, size_t workers, struct pool *pool)
{
    const size_t columns = embedding->rows;
    const size_t owners = count_owners(profile, batch, workers);
    const size_t runs = columns > 0 ? run_of((uint32_t)(columns - 1)) + 1 : 0;
    uint32_t *firsts = drove_pool_take_zeroed(pool, owners + 1, sizeof *firsts);
    uint16_t *owner_of_run = drove_pool_take(pool, runs, sizeof *owner_of_run);
    double *costs = drove_pool_take(pool, runs, sizeof *costs);
    double total = 0;
    double before = 0;
    size_t owner = 0;

    if (pool->failed) {
        return (struct ownership){0};
    }
    for (size_t run = 0; run < runs; run++) {
        costs[run] = cost_of_run(profile, embedding, batch, run);
        total += costs[run];
    }

    /* A run goes to the owner in whose part of the total its middle lies. */
    for (size_t run = 0; run < runs; before += costs[run++]) {
        while (owner + 1 < owners &&
               (before + costs[run] / 2) * (double)owners > total * (double)(owner + 1)) {
            firsts[++owner] = (uint32_t)first_of_run(run);
        }
        owner_of_run[run] = (uint16_t)owner;
    }
    while (owner < owners) {
        firsts[++owner] = (uint32_t)columns;
    }
    return (struct ownership){owners, firsts, owner_of_run};
}
