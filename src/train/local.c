/* Local SGD: each worker trains a replica of its own for a round of steps, and the replicas are
 * then averaged. With --elastic (EASGD, by Zhang, Choromanska and LeCun) they are instead pulled
 * towards a centre, and it towards them:
 *
 *     replica <- replica - alpha (replica - centre)
 *     centre <- centre + alpha sum (replica - centre)        alpha = rho / workers
 *
 * Rows are dealt in a fixed way, so a run repeats exactly on the same number of workers. */
#include "train/copies.h"
#include "train/rounds.h"

#include <math.h>

#define PIECE_FLOATS 2048

static void arrange(struct run *run)
{
    const size_t batch = run->settings->steps.batch;
    struct async_run *async = drove_async_arrange(run);
    double workers = (double)run->worker_count;

    if (!go_on_if(run, async != NULL)) {
        return;
    }
    async->chunk_rows =
        batch * divide_up(divide_up(drove_arrange_rounds(run), batch), run->worker_count);
    async->own_size = run->model->size;
    async->own_rows = feature_tensor(run->model)->rows;
    run->problem->settings.parallel.hot = 0;
    sum_over_ranks(run->ranks, &workers, 1, SUM_DOUBLES);
    drove_make_up_for_averaging(run, workers);
    drove_async_require(run);
}

static void pull_together(const struct run *run, struct range part)
{
    const struct kernels *kernels = run->settings->parallel.kernels;
    const float alpha = (float)(run->settings->parallel.elastic / (double)run->worker_count);
    const float among_ranks = alpha / (float)rank_count(run->ranks);
    float before[PIECE_FLOATS];
    float gap[PIECE_FLOATS];

    for (size_t at = part.first; at < part.first + part.count; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, part.first + part.count - at);
        float *centre = run->planes.of[PLANE_WEIGHTS] + at;

        kernels->copy(count, centre, before);
        for (size_t i = 0; i < run->worker_count; i++) {
            float *replica = run->workers[i]->updater.own.of[PLANE_WEIGHTS] + at;

            kernels->copy(count, replica, gap);
            kernels->add_scaled(count, -1, before, gap);
            kernels->add_scaled(count, -among_ranks, gap, replica);
            kernels->add_scaled(count, alpha, gap, centre);
        }
    }
}

static void start_round(const struct run *run, struct worker *worker, struct range round)
{
    const size_t batch = run->settings->steps.batch;
    const struct range steps =
        share_of(divide_up(round.count, batch), worker->index, run->worker_count);
    const size_t first = smaller(steps.first * batch, round.count);
    const size_t count = smaller(steps.count * batch, round.count - first);

    time_always(&worker->stopwatch);
    if (run->settings->parallel.elastic == 0) {
        drove_copy_refresh(run, worker);
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);

    if (is_timing(&worker->stopwatch)) {
        async_worker(worker)->seen = drove_others_steps(run, worker);
    }
    drove_take_chunk(run, worker, (struct range){round.first + first, count}, (double)round.first,
                     (double)round.count / (double)larger(count, 1));
}

static void run_round(struct run *run, struct worker *first, struct range round)
{
    const struct member *member = first->member;
    const struct range part = share_of(run->model->size, member->index, member->count);

    for (struct worker *worker = first; worker != NULL; worker = worker->next) {
        start_round(run, worker, round);
    }
    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (struct worker *worker = first; worker != NULL; worker = worker->next) {
            drove_write_step(run, worker);
            is_busy |= drove_read_step(run, worker);
        }
    }
    time_always(&first->stopwatch);
    wait_for_team(first);

    if (run->settings->parallel.elastic > 0) {
        pull_together(run, part);
    } else {
        drove_average_copies(run, PLANE_WEIGHTS, part);
    }
    lap(&first->stopwatch, PHASE_REDUCTION);
    wait_for_team(first);
}

static void run_epoch(struct run *run, struct worker *worker)
{
    drove_copies_renew(run, worker);
    drove_run_rounds(run, worker, run_round);
    drove_pool_states(run, worker);
}

const struct mode drove_local = {
    .name = "local",
    .asynchronous = true,
    .replicated = true,
    .arrange = arrange,
    .equip = drove_async_equip,
    .run_epoch = run_epoch,
};
