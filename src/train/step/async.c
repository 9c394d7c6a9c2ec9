#include "train/step/async.h"

#include "train/step/gradient.h"
#include "train/step/replica.h"
#include "train/step/revision.h"
#include "train/step/staleness.h"

static size_t step_rows(const struct plan *plan)
{
    return smaller(plan->settings.steps.batch, plan->rows->count);
}

static bool steps_on_one_row(const struct plan *plan)
{
    return is_sparse(plan) && plan->settings.steps.batch == 1 && plan->model->terms_per_row == 1 &&
           plan->settings.steps.noise == 0;
}

void drove_async_require(const struct plan *plan, const struct weight_state *shared,
                         struct pool *pool)
{
    const double gradient_bytes = steps_on_one_row(plan)
                                      ? (double)plan->tiles.dense_size * sizeof(float)
                                      : drove_partial_bytes(plan, step_rows(plan));

    const double seen_bytes = revises(plan) ? (double)plan->model->size * sizeof(float) : 0;

    drove_require_of_workers(plan, gradient_bytes + seen_bytes + drove_replica_bytes(plan, shared),
                             pool);
}

static struct lists take_lists(struct worker *worker)
{
    const size_t room = worker->plan->problem->profile.longest_row + LIST_SLACK;

    return (struct lists){
        .columns = drove_pool_take(&worker->pool, room, sizeof(uint32_t)),
        .values = drove_pool_take(&worker->pool, room, sizeof(float)),
    };
}

void drove_async_init(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct model *model = plan->model;
    struct pool *pool = &worker->pool;
    struct async_worker *own = worker->mode = drove_pool_take_zeroed(pool, 1, sizeof *own);

    if (own == NULL) {
        return;
    }
    worker->updater.is_racing = plan->workers > 1;
    worker->rows = drove_pool_take(pool, plan->division.chunk_rows, sizeof *worker->rows);
    drove_replica_init(worker);
    drove_partial_take_passes(worker, step_rows(plan));

    if (steps_on_one_row(plan)) {
        worker->partial.dense = drove_pool_take(pool, plan->tiles.dense_size, sizeof(float));
        own->row_sums = drove_pool_take(pool, plan->problem->profile.longest_row,
                                        model->widths[1] * sizeof(float));
    } else {
        drove_partial_take(worker);
    }

    if (is_sparse(plan) && model->outputs == 1 && drove_is_plain_descent(&plan->settings)) {
        own->row_step = model->settings.kind->row_step;
    }
    if (own->row_step != NULL && plan->division.replica_rows > 0) {
        own->row_gradient.hot_room = take_lists(worker);
        own->row_gradient.rest_room = take_lists(worker);
    }
    if (model->settings.kind->sum_gradient != NULL && plan->division.replica_size == 0) {
        own->stable_weights = drove_pool_take(pool, model->size, sizeof(float));
        worker->pass.weights = own->stable_weights;
    }
}

static void resume(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct epoch *epoch = worker->epoch;
    struct async_worker *own = async_of(worker);

    drove_fetch_optimizer_state(worker);
    if (own->restarts != epoch->restarts) {
        drove_fetch_weights(worker);
        own->restarts = epoch->restarts;
        own->replica_steps = (epoch->number * plan->total_rows + epoch->start) /
                             plan->settings.steps.batch / plan->workers / rank_count(plan->ranks);
    }
}

void drove_async_resume(const struct worker *worker)
{
    const struct range hosted = hosted_workers(worker->plan, worker->member);

    for (size_t i = hosted.first; i < hosted.first + hosted.count; i++) {
        resume(worker->shared->workers[i]);
    }
}

void drove_draw_chunk(struct worker *worker, struct range positions, double start, double pace)
{
    time_always(&worker->stopwatch);
    async_of(worker)->chunk = (struct chunk){.positions = positions, .start = start, .pace = pace};
    drove_sample(&worker->epoch->sampler, positions, worker->rows);
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

/* An optimiser's bias correction counts the steps that its state has seen. */
static uint64_t steps_before(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct async_worker *own = async_of(worker);
    const size_t batch = plan->settings.steps.batch;

    if (plan->division.replica_size > 0) {
        return own->replica_steps;
    }
    return worker->epoch->number * divide_up(plan->rows->count, batch) +
           (own->chunk.positions.first + own->chunk.batch.first) / batch;
}

bool drove_next_batch(struct worker *worker)
{
    struct chunk *chunk = &async_of(worker)->chunk;
    const size_t first = chunk->batch.first + chunk->batch.count;
    const size_t count =
        smaller(worker->plan->settings.steps.batch, chunk->positions.count - first);
    const double rows = (double)worker->plan->rows->count;
    const double start = chunk->start + chunk->pace * (double)first;

    chunk->batch = (struct range){first, count};
    if (count > 0) {
        drove_begin_step(worker, steps_before(worker) + 1, count, start / rows,
                         (start + chunk->pace * (double)count) / rows);
    }
    return count > 0;
}

/* One row's columns are distinct, so its gradient needs no set of them. */
static struct sparse_gradient gradient_of_row(const struct pass *pass, float *sums)
{
    const struct sparse_row row = pass->activations->entries[0];
    const float *deltas = pass->activations->deltas[0];
    const size_t width = pass->embedding.width;

    if (width == 1) {
        const float delta = *deltas;

#pragma omp simd
        for (size_t i = 0; i < row.count; i++) {
            sums[i] = row.values[i] * delta;
        }
    } else {
        pass->kernels->multiply(&(struct product){
            .rows = row.count,
            .columns = width,
            .depth = 1,
            .left = row.values,
            .left_row_stride = 1,
            .right = deltas,
            .result = sums,
            .result_stride = width,
        });
    }
    return (struct sparse_gradient){.count = row.count, .columns = row.columns, .sums = sums};
}

static void find_general_gradient(struct worker *worker, const uint32_t *rows, size_t count,
                                  size_t upcoming)
{
    const struct plan *plan = worker->plan;
    struct async_worker *own = async_of(worker);
    struct partial *partial = &worker->partial;

    if (own->weight_locks != NULL) {
        drove_remember_sums(worker, rows, count);
    }
    if (own->stable_weights != NULL) {
        plan->kernels->copy(plan->model->size, worker->shared->state.of[STATE_WEIGHTS],
                            own->stable_weights);
    }
    drove_sum_partial(worker, rows, count, upcoming, partial);
    if (plan->settings.steps.noise > 0 && is_sparse(plan)) {
        drove_touch_owned(&partial->touched, (struct range){0, plan->model->widths[0]});
    }

    own->gradient = (struct gradient_slice){
        .dense = partial->dense,
        .tiles = {0, plan->tiles.count},
        .rows = own->row_sums != NULL ? gradient_of_row(&worker->pass, own->row_sums)
                                      : touched_rows(&partial->touched),
        .is_whole = true,
    };
}

void drove_find_gradient(struct worker *worker)
{
    struct async_worker *own = async_of(worker);
    const struct range batch = own->chunk.batch;
    const size_t upcoming = own->chunk.positions.count - batch.first - batch.count;
    struct pass *pass = &worker->pass;

    if (!own->reads_once_a_round) {
        drove_note_read(worker);
    }
    if (own->row_step != NULL) {
        pass->rows = worker->rows + batch.first;
        pass->count = 1;
        pass->upcoming = upcoming;
        exact_sum_add(&worker->tally.losses,
                      own->row_step->find_gradient(pass, &own->row_gradient));
    } else {
        find_general_gradient(worker, worker->rows + batch.first, batch.count, upcoming);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

struct descent drove_descent_of(const struct worker *worker)
{
    return (struct descent){
        .kernels = worker->plan->kernels,
        .rate = worker->updater.step.rate,
        .l2 = worker->plan->problem->first_penalty.l2,
        .inverse_frequencies = worker->plan->inverse_frequencies,
        .damping = worker->updater.damping,
        .embedding = worker->pass.embedding,
        .dense = home_state(worker)->of[STATE_WEIGHTS],
    };
}

static void apply_row_step(struct worker *worker, const struct async_worker *own)
{
    const struct descent descent = drove_descent_of(worker);
    struct exact_sum *squares = worker->updater.squares;
    float squared_norm = 0;

    own->row_step->descend(&descent, &own->row_gradient, squares != NULL ? &squared_norm : NULL);
    if (squares != NULL) {
        exact_sum_add(squares, squared_norm);
    }
    lap(&worker->stopwatch, PHASE_UPDATE);
}

void drove_apply_update(struct worker *worker)
{
    struct async_worker *own = async_of(worker);

    skip_lap(&worker->stopwatch); /* in a simulation, the other workers' turns */
    if (own->row_step != NULL) {
        apply_row_step(worker, own);
    } else if (own->weight_locks != NULL) {
        drove_apply_atomically(worker, &own->gradient, own->weight_locks);
    } else {
        drove_apply_gradient(worker, &own->gradient);
    }

    own->replica_steps++;
    worker->tally.steps++;
    drove_note_writes(worker, 1);
}
