/* The textbook reduction. Each worker sums the gradient of its own shard over all the weights, and
 * an OpenMP reduction clause adds up those partial gradients. OpenMP leaves the order open, so the
 * last bits can differ from run to run. */
#include "train/partial.h"
#include "train/sync.h"

/* A gradient can be far too large for the stack, where OpenMP keeps its private copies. What is
 * reduced is therefore a handle to one on the heap. */
struct handle {
    const struct run *run;
    struct partial *partial; /* NULL for zero */
};

struct clause_run {
    /* Steps take turns, so that one total can be cleared while the other is still being read. */
    struct handle totals[2];
};

static void combine(struct handle *total, const struct handle *part)
{
    if (total->partial == NULL) {
        *total = *part;
    } else if (part->partial != NULL) {
        const struct kernels *kernels = part->run->settings->parallel.kernels;
        const struct table_rows rows = touched_rows(&part->partial->touched);

        kernels->add_scaled(part->run->tiles.dense_size, 1, part->partial->dense,
                            total->partial->dense);
        drove_touched_add_rows(&total->partial->touched, kernels, &rows);
    }
}

#pragma omp declare reduction(add_gradients   \
                              : struct handle \
                              : combine(&omp_out, &omp_in)) initializer(omp_priv = {NULL, NULL})

static void arrange(struct run *run)
{
    drove_require_of_workers(run, drove_partial_bytes(run, drove_own_batch(run)));
    sync_run(run)->reduction = drove_pool_take_zeroed(&run->pool, 1, sizeof(struct clause_run));
}

static void equip(struct run *run, struct worker *worker)
{
    const size_t shard_rows = divide_up(drove_own_batch(run), run->worker_count);

    worker->rows = drove_pool_take(&worker->pool, shard_rows, sizeof *worker->rows);
    drove_partial_take_passes(run, worker, shard_rows);
    drove_partial_take(run, worker);
}

static struct handle sum_shard(const struct run *run, struct worker *worker, struct range batch)
{
    const struct range shard = draw_shard(run, worker, batch);

    drove_sum_partial(worker, worker->rows, shard.count, 0, &worker->partial);
    if (is_sparse(run) && run->settings->steps.noise > 0) {
        drove_touch_owned(&worker->partial.touched, run->model->widths[0], worker->index,
                          run->worker_count);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
    return (struct handle){run, &worker->partial};
}

static struct portion sum(struct run *run, struct worker *worker, struct range batch)
{
    struct clause_run *clause = sync_run(run)->reduction;
    const size_t turn = sync_worker(worker)->turns++ % 2;
    struct handle *total = &clause->totals[turn];

    if (leads(worker)) {
        clause->totals[1 - turn].partial = NULL;
    }

    /* One iteration for each worker, which the static schedule gives to that worker's thread. */
#pragma omp for schedule(static, 1) reduction(add_gradients : total[:1]) nowait
    for (size_t i = 0; i < run->worker_count; i++) {
        total[0] = sum_shard(run, worker, batch);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
    wait_for_team(worker);

    const struct touched *touched = &total->partial->touched;

    return (struct portion){
        .dense = total->partial->dense,
        .tiles = sync_worker(worker)->tiles,
        .rows =
            drove_touched_part(touched, share_of(touched->count, worker->index, run->worker_count)),
    };
}

const struct reducer drove_clause_reducer = {.arrange = arrange, .equip = equip, .sum = sum};
