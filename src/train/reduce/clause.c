/* The textbook reduction. Each worker sums the gradient of its own shard over all the weights, and
 * an OpenMP reduction clause adds up those partial gradients. OpenMP leaves the order open, so the
 * last bits can differ from run to run. */
#include "train/reduce/reducer.h"
#include "train/reduce/traffic.h"
#include "train/step/gradient.h"

/* A gradient can be far too large for the stack, where OpenMP keeps its private copies. What is
 * reduced is therefore a handle to one on the heap. */
struct handle {
    const struct plan *plan;
    struct partial *partial; /* NULL for zero */
};

struct clause {
    /* Steps take turns, so that one total can be cleared while the other is still being read. */
    struct handle totals[2];
};

static void combine(struct handle *total, const struct handle *part)
{
    if (total->partial == NULL) {
        *total = *part;
    } else if (part->partial != NULL) {
        const struct kernels *kernels = part->plan->kernels;
        const struct sparse_gradient rows = touched_rows(&part->partial->touched);

        kernels->add_scaled(part->plan->tiles.dense_size, 1, part->partial->dense,
                            total->partial->dense);
        drove_touched_add_rows(&total->partial->touched, kernels, &rows);
    }
}

#pragma omp declare reduction(add_gradients   \
                              : struct handle \
                              : combine(&omp_out, &omp_in)) initializer(omp_priv = {NULL, NULL})

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    (void)state;
    drove_require_of_workers(plan, drove_partial_bytes(plan, drove_own_batch(plan)), pool);
    return drove_pool_take_zeroed(pool, 1, sizeof(struct clause));
}

static void init_worker(struct worker *worker, void *shared)
{
    const struct plan *plan = worker->plan;
    const size_t shard_rows = divide_up(drove_own_batch(plan), plan->workers);

    (void)shared;
    sync_of(worker)->reduction = drove_pool_take_zeroed(&worker->pool, 1, sizeof(size_t));
    worker->rows = drove_pool_take(&worker->pool, shard_rows, sizeof *worker->rows);
    drove_partial_take_passes(worker, shard_rows);
    drove_partial_take(worker);
}

static struct handle sum_shard(struct worker *worker, struct range batch)
{
    const struct plan *plan = worker->plan;
    const struct range shard = draw_shard(worker, batch);

    drove_sum_partial(worker, worker->rows, shard.count, 0, &worker->partial);
    if (is_sparse(plan) && plan->settings.steps.noise > 0) {
        drove_touch_owned(&worker->partial.touched, owned_columns(plan->ownership, worker->index));
    }
    return (struct handle){plan, &worker->partial};
}

static struct gradient_slice sum(struct worker *worker, void *shared, struct range batch)
{
    const struct plan *plan = worker->plan;
    struct clause *clause = shared;
    size_t *steps = sync_of(worker)->reduction;
    const size_t turn = (*steps)++ % 2;
    struct handle *total = &clause->totals[turn];

    if (leads(worker)) {
        clause->totals[1 - turn].partial = NULL;
    }

    /* One iteration for each worker, which the static schedule gives to that worker's thread. */
#pragma omp for schedule(static, 1) reduction(add_gradients : total[:1]) nowait
    for (size_t i = 0; i < plan->workers; i++) {
        total[0] = sum_shard(worker, batch);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
    wait_for_team(worker);

    const struct touched *touched = &total->partial->touched;

    return (struct gradient_slice){
        .dense = total->partial->dense,
        .tiles = sync_of(worker)->tiles,
        .rows = drove_touched_part(touched, share_of(touched->count, worker->index, plan->workers)),
    };
}

const struct reducer drove_clause_reducer = {
    .init_shared = init_shared,
    .init_worker = init_worker,
    .sum = sum,
    .fetched_bytes = drove_fetched_by_clause,
};
