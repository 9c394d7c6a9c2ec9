#include "train/partial.h"

#include <string.h>

/* Few enough that their factors stay in cache. */
#define MOST_PASS_ROWS 384

static size_t most_columns(const struct run *run)
{
    return smaller(drove_most_touched(run), feature_tensor(run->model)->rows);
}

double drove_partial_bytes(const struct run *run, size_t rows)
{
    const struct tensor *table = feature_tensor(run->model);
    const size_t factor_bytes = drove_factor_bytes(run->model, &run->problem->training);
    double floats = (double)run->tiles.dense_size;

    if (is_sparse(run)) {
        floats += (double)table->rows + (double)most_columns(run) * (double)(table->width + 2);
    }
    return floats * sizeof(float) + (double)factor_bytes * (double)smaller(rows, MOST_PASS_ROWS);
}

void drove_partial_take_passes(const struct run *run, struct worker *worker, size_t rows)
{
    const size_t pass_rows = clamp(rows, 1, MOST_PASS_ROWS);

    drove_factors_take(&worker->factors, run->model, &run->problem->training, pass_rows,
                       &worker->pool);
    drove_worker_take_pass(run, worker, pass_rows);
    worker->pass.factors = &worker->factors;
}

void drove_partial_take(const struct run *run, struct worker *worker)
{
    const struct tensor *table = feature_tensor(run->model);
    struct pool *pool = &worker->pool;

    worker->partial.dense = drove_pool_take_zeroed(pool, run->tiles.dense_size, sizeof(float));
    if (is_sparse(run)) {
        uint32_t *slots = drove_pool_take_zeroed(pool, table->rows, sizeof *slots);

        worker->partial.touched = drove_touched_take(most_columns(run), table->width, slots, pool);
    }
}

static void sum_custom(struct worker *worker, const uint32_t *rows, size_t count, float *sums)
{
    const struct model *model = worker->pass.model;

    memset(sums, 0, model->size * sizeof *sums);
    if (count > 0) {
        exact_sum_add_double(&worker->tally.losses,
                             model->custom->gradient(model->custom->context, worker->pass.weights,
                                                     rows, count, sums));
    }
}

static void multiply_out(const struct pass *pass, bool is_first, struct partial *partial)
{
    const struct model *model = pass->model;

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tile tile = whole_tensor(&model->tensors[i]);

        if (is_dense(tile.tensor, model, pass->view)) {
            float *sums = partial->dense + tile.tensor->offset;

            drove_multiply_out(pass, pass->count, &tile, is_first ? NULL : sums, sums);
        }
    }
    if (partial->touched.slots != NULL) {
        drove_touched_add_factors(&partial->touched, pass->kernels, pass->factors,
                                  pass->count * terms_per_row(model));
    }
}

void drove_sum_partial(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming,
                       struct partial *partial)
{
    size_t done = 0;

    if (worker->pass.model->custom != NULL) {
        sum_custom(worker, rows, count, partial->dense);
        return;
    }

    drove_touched_clear(&partial->touched);
    do {
        const size_t taken = smaller(worker->pass_rows, count - done);

        drove_find_factors(worker, rows + done, taken, count - done - taken + upcoming);
        multiply_out(&worker->pass, done == 0, partial);
        done += taken;
    } while (done < count);
}
