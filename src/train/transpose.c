#include "train/transpose.h"

/* So few workers search the rows faster than they would sort them into buckets. */
#define MOST_SEARCHERS 3

void drove_transpose_arrange(struct transposition *transposition, struct run *run)
{
    const struct tensor *table = feature_tensor(run->model);
    const double entries = entries_per_row(&run->problem->profile) * (double)drove_own_batch(run);
    const bool has_cells = drove_cells_suit(table, entries) && run->settings->steps.noise == 0;
    struct pool *pool = &run->pool;

    if (has_cells) {
        transposition->cells =
            drove_pool_take_zeroed(pool, round_up(table->rows, FLOATS_PER_LINE), sizeof(cell));
    }
    if (!has_cells || rank_count(run->ranks) > 1) {
        transposition->slots = drove_pool_take_zeroed(pool, table->rows, sizeof(uint32_t));
    }
    if (run->worker_count > (has_cells ? MOST_SEARCHERS : 1)) {
        transposition->buckets = drove_pool_take(pool, run->worker_count, sizeof(struct buckets));
    }
}

void drove_transpose_equip(const struct transposition *transposition, const struct run *run,
                           struct worker *worker)
{
    const struct tensor *table = feature_tensor(run->model);
    const size_t owned = drove_count_owned(table->rows, worker->index, run->worker_count);

    worker->partial.touched = drove_touched_take(smaller(owned, drove_most_touched(run)),
                                                 table->width, transposition->slots, &worker->pool);
    if (transposition->buckets != NULL) {
        transposition->buckets[worker->index] =
            drove_buckets_take(run->worker_count, drove_batch_entries(run, worker->pass_rows),
                               table->width, &worker->pool);
    }
}

void drove_transpose_begin(const struct run *run, struct worker *worker)
{
    struct touched *touched = &worker->partial.touched;

    drove_touched_clear(touched);
    if (run->settings->steps.noise > 0) {
        drove_touch_owned(touched, run->model->widths[0], worker->index, run->worker_count);
    }
}

void drove_transpose_send(const struct transposition *transposition, const struct worker *worker)
{
    const struct pass *pass = &worker->pass;
    const size_t terms = terms_per_row(pass->model);

    if (transposition->buckets != NULL) {
        drove_buckets_fill(&transposition->buckets[worker->index], pass->factors,
                           (struct range){pass->first * terms, pass->count * terms});
    }
}

void drove_transpose_receive(const struct transposition *transposition, const struct run *run,
                             struct worker *worker, size_t rows)
{
    const struct pass *pass = &worker->pass;
    struct touched *touched = &worker->partial.touched;
    cell *cells = transposition->cells;

    if (transposition->buckets == NULL && cells != NULL) {
        drove_cells_add(cells, pass, rows, as_owner(worker->index, run->worker_count));
    } else if (transposition->buckets == NULL) {
        drove_touched_add_factors(touched, pass->kernels, pass->factors,
                                  rows * terms_per_row(run->model));
    }

    for (size_t i = 0; transposition->buckets != NULL && i < run->worker_count; i++) {
        if (cells != NULL) {
            drove_buckets_add_to_cells(&transposition->buckets[i], worker->index, cells);
        } else {
            drove_buckets_deliver(&transposition->buckets[i], worker->index, pass->kernels,
                                  pass->factors, touched);
        }
    }
}

struct table_rows drove_transpose_end(const struct transposition *transposition,
                                      const struct run *run, struct worker *worker)
{
    if (transposition->cells != NULL) {
        drove_cells_collect(transposition->cells, &worker->pass,
                            as_owner(worker->index, run->worker_count), &worker->partial.touched);
    }
    return touched_rows(&worker->partial.touched);
}
