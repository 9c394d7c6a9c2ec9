#include "train/reduce/sparse.h"

#include <string.h>

/* Up to this many workers, searching all rows for their own columns is faster than sorting. */
#define MOST_SEARCHERS 3

#define GAP LIST_SLACK

static size_t gaps_before(const struct worker *worker)
{
    return worker->index * GAP;
}

static struct range own_columns(const struct worker *worker)
{
    return owned_columns(worker->plan->ownership, worker->index);
}

void drove_sparse_init_shared(struct sparse_reduction *sparse, const struct plan *plan,
                              struct pool *pool)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const double entries = entries_per_row(&plan->problem->profile) * (double)drove_own_batch(plan);
    const bool has_cells = drove_cells_suit(embedding, entries) && plan->settings.steps.noise == 0;
    const size_t places = embedding->rows + plan->workers * GAP;

    if (has_cells) {
        sparse->cells = drove_pool_take(pool, places, sizeof(cell));
    }
    if (!has_cells || rank_count(plan->ranks) > 1) {
        sparse->slots = drove_pool_take(pool, places, sizeof(uint32_t));
    }
    if (plan->workers > (has_cells ? MOST_SEARCHERS : 1)) {
        sparse->buckets = drove_pool_take(pool, plan->workers, sizeof(struct buckets));
    }
}

/* Each owner is the first to touch its own slots and cells. */
void drove_sparse_init_worker(const struct sparse_reduction *sparse, struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct tensor *embedding = feature_tensor(plan->model);
    const struct range own = own_columns(worker);
    uint32_t *slots = sparse->slots != NULL ? sparse->slots + gaps_before(worker) : NULL;

    if (slots != NULL) {
        memset(slots + own.first, 0, own.count * sizeof *slots);
    }
    if (sparse->cells != NULL) {
        memset(sparse->cells + gaps_before(worker) + own.first, 0,
               (own.count + GAP) * sizeof(cell));
    }
    worker->partial.touched = drove_touched_take(smaller(own.count, drove_most_touched(plan)),
                                                 embedding->width, slots, &worker->pool);
    if (sparse->buckets != NULL) {
        sparse->buckets[worker->index] =
            drove_buckets_take(plan->ownership, drove_batch_entries(plan, worker->pass_rows),
                               embedding->width, &worker->pool);
    }
}

void drove_sparse_begin(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    struct touched *touched = &worker->partial.touched;

    drove_touched_clear(touched);
    if (plan->settings.steps.noise > 0) {
        drove_touch_owned(touched, own_columns(worker));
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

void drove_sparse_send(const struct sparse_reduction *sparse, struct worker *worker)
{
    const struct pass *pass = &worker->pass;
    const size_t terms = pass->model->terms_per_row;

    if (sparse->buckets != NULL) {
        drove_buckets_fill(&sparse->buckets[worker->index], pass->activations,
                           (struct range){pass->first * terms, pass->count * terms});
        lap(&worker->stopwatch, PHASE_REDUCTION);
    }
}

void drove_sparse_receive(const struct sparse_reduction *sparse, struct worker *worker, size_t rows)
{
    const struct plan *plan = worker->plan;
    const struct pass *pass = &worker->pass;
    struct touched *touched = &worker->partial.touched;
    cell *cells = sparse->cells != NULL ? sparse->cells + gaps_before(worker) : NULL;

    if (own_columns(worker).count == 0) {
        return;
    }
    if (sparse->buckets == NULL && cells != NULL) {
        drove_cells_add(cells, pass, rows, own_columns(worker));
    } else if (sparse->buckets == NULL) {
        drove_touched_add_products(touched, pass->kernels, pass->activations,
                                   rows * plan->model->terms_per_row);
    }

    for (size_t i = 0; sparse->buckets != NULL && i < plan->workers; i++) {
        if (cells != NULL) {
            drove_buckets_add_to_cells(&sparse->buckets[i], worker->index, cells);
        } else {
            drove_buckets_deliver(&sparse->buckets[i], worker->index, pass->kernels,
                                  pass->activations, touched);
        }
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

struct sparse_gradient drove_sparse_end(const struct sparse_reduction *sparse,
                                        struct worker *worker)
{
    if (sparse->cells != NULL) {
        drove_cells_collect(sparse->cells + gaps_before(worker), &worker->pass, own_columns(worker),
                            &worker->partial.touched);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
    return touched_rows(&worker->partial.touched);
}
