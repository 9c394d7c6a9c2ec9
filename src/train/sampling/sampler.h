/* The order in which an epoch meets the rows. It is a pure function of the seed, the epoch, its
 * pool of rows and a position, so any worker can read any part of it. */
#ifndef DROVE_TRAIN_SAMPLING_SAMPLER_H
#define DROVE_TRAIN_SAMPLING_SAMPLER_H

#include "train/plan/plan.h"
#include "train/sampling/sampling.h"

struct sampler {
    const struct view *view;
    const struct sampling *sampling;
    uint64_t key;
    struct permutation order; /* {0}, or what the sampling would read, with its table */

    const uint32_t *pool; /* NULL for all the view's rows */
    size_t pool_size;

    /* Data that does not fit in memory is shuffled by blocks, and then within a window of them. */
    struct permutation block_order;
    size_t block_rows;
    size_t window_rows; /* 0 shuffles all rows together */

    /* Among ranks, an epoch's positions count the rows of all. */
    size_t total;
    size_t stagger; /* spreads the ranks' roundings, so that they do not all fall in one batch */
};

struct sampler drove_sampler(const struct plan *plan, size_t epoch);

/* Room in the pool for the table of any epoch's order. */
uint16_t *drove_take_order_table(const struct plan *plan, struct pool *pool);

/* Makes drawing faster where it can, and changes no row. */
void drove_tabulate_order(struct sampler *sampler, uint16_t *table);

/* This rank's part of some of the epoch's positions. Each rank goes through its rows at a pace that
 * ends with the epoch, so all take the same number of steps however the rows are divided. */
struct range drove_own_positions(const struct sampler *sampler, struct range positions);

/* Fills rows[own.count]. */
void drove_sample(const struct sampler *sampler, struct range own, uint32_t *rows);

#endif
