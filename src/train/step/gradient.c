#include "train/step/gradient.h"

#include <string.h>

/* Few enough that their activations stay in cache. */
#define MOST_PASS_ROWS 384

static size_t pass_rows_for(const struct plan *plan, size_t rows)
{
    return larger(plan->model->couples_rows ? rows : smaller(rows, MOST_PASS_ROWS), 1);
}

static size_t most_columns(const struct plan *plan)
{
    return smaller(drove_most_touched(plan), feature_tensor(plan->model)->rows);
}

double drove_partial_bytes(const struct plan *plan, size_t rows)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const size_t row_bytes = drove_activation_bytes(plan->model, plan->rows);
    double floats = (double)plan->tiles.dense_size;

    if (is_sparse(plan)) {
        floats +=
            (double)embedding->rows + (double)most_columns(plan) * (double)(embedding->width + 2);
    }
    return floats * sizeof(float) + (double)row_bytes * (double)pass_rows_for(plan, rows);
}

void drove_partial_take_passes(struct worker *worker, size_t rows)
{
    const struct plan *plan = worker->plan;
    const size_t pass_rows = pass_rows_for(plan, rows);

    drove_activations_take(&worker->activations, plan->model, plan->rows, pass_rows, &worker->pool);
    drove_worker_take_pass(worker, pass_rows);
    worker->pass.activations = &worker->activations;
}

void drove_partial_take(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct tensor *embedding = feature_tensor(plan->model);
    struct pool *pool = &worker->pool;

    worker->partial.dense = drove_pool_take_zeroed(pool, plan->tiles.dense_size, sizeof(float));
    if (is_sparse(plan)) {
        uint32_t *slots = drove_pool_take_zeroed(pool, embedding->rows, sizeof *slots);

        worker->partial.touched =
            drove_touched_take(most_columns(plan), embedding->width, slots, pool);
    }
}

static void sum_by_model(struct worker *worker, const uint32_t *rows, size_t count, float *sums)
{
    const struct model *model = worker->pass.model;

    memset(sums, 0, model->size * sizeof *sums);
    if (count > 0) {
        exact_sum_add_double(
            &worker->tally.losses,
            model->settings.kind->sum_gradient(model, worker->pass.weights, rows, count, sums));
    }
}

static void accumulate(const struct pass *pass, bool is_first, struct partial *partial)
{
    const struct model *model = pass->model;

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tile tile = whole_tensor(&model->tensors[i]);

        if (is_dense(tile.tensor, pass->view)) {
            float *sums = partial->dense + tile.tensor->offset;

            drove_accumulate(pass, pass->count, &tile, is_first ? NULL : sums, sums);
        }
    }
    if (partial->touched.slots != NULL) {
        drove_touched_add_products(&partial->touched, pass->kernels, pass->activations,
                                   pass->count * model->terms_per_row);
    }
}

void drove_sum_partial(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming,
                       struct partial *partial)
{
    size_t done = 0;

    if (worker->plan->model->settings.kind->sum_gradient != NULL) {
        sum_by_model(worker, rows, count, partial->dense);
        lap(&worker->stopwatch, PHASE_GRADIENT);
        return;
    }

    drove_touched_clear(&partial->touched);
    do {
        const size_t taken = smaller(worker->pass_rows, count - done);

        drove_backpropagate(worker, rows + done, taken, count - done - taken + upcoming);
        accumulate(&worker->pass, done == 0, partial);
        done += taken;
    } while (done < count);
    lap(&worker->stopwatch, PHASE_GRADIENT);
}
