#include "train/worker.h"

#include "machine/memory_limit.h"
#include "train/threads.h"

#include <math.h>

#define CLOCK_TRIALS 16

/* A timed step reads the clock some ten times. */
#define SECONDS_BETWEEN_TIMED_STEPS 50e-6
#define STEPS_BETWEEN_TIMED_STEPS 7
#define FEWEST_TIMED_STEPS 8 /* in an epoch */

static struct stopwatch set_up_stopwatch(const struct run *run)
{
    const size_t workers = run->settings->parallel.mode->asynchronous ? run->worker_count : 1;
    const size_t steps = run->problem->profile.rows / run->settings->steps.batch / workers;
    const size_t stride = (size_t)(SECONDS_BETWEEN_TIMED_STEPS / drove_step_seconds(run->problem));
    struct stopwatch stopwatch = {
        .stride = clamp(steps / FEWEST_TIMED_STEPS, 1, stride + STEPS_BETWEEN_TIMED_STEPS),
        .overhead = INFINITY,
    };

    for (size_t i = 0; i < CLOCK_TRIALS; i++) {
        const double before = seconds_now();

        stopwatch.overhead = fmin(stopwatch.overhead, seconds_now() - before);
    }
    return stopwatch;
}

struct worker *drove_worker_create(struct run *run, const struct member *member, size_t index,
                                   struct worker *next)
{
    drove_error ignored;
    struct worker *worker = drove_allocate_aligned(1, sizeof *worker, &ignored);

    if (worker == NULL) {
        return NULL;
    }

    *worker = (struct worker){.member = member, .index = index, .next = next};
    worker->pool.error = &worker->error;
    worker->updater = (struct updater){
        .problem = run->problem,
        .tiles = &run->tiles,
        .rarities = run->rarities,
        .shared = run->planes,
    };
    worker->updater.shared.of[PLANE_MEAN] = NULL;
    if (run->settings->steps.clip > 0) {
        worker->updater.squares = &worker->step_squares;
    } else if (run->job->measures.gradient_norm) {
        worker->updater.squares = &worker->tally.squares;
    }
    if (run->job->measures.time_shares) {
        worker->stopwatch = set_up_stopwatch(run);
    }

    drove_updater_equip(&worker->updater, &worker->pool);
    run->settings->parallel.mode->equip(run, worker);
    return worker;
}

void drove_worker_destroy(struct worker *worker)
{
    if (worker != NULL) {
        drove_pool_free(&worker->pool);
        free(worker);
    }
}

void drove_require_of_workers(struct run *run, double bytes)
{
    if (!run->pool.failed && !drove_memory_require(bytes * (double)run->worker_count,
                                                   "the workers' buffers", run->error)) {
        run->pool.failed = true;
    }
}

size_t drove_own_batch(const struct run *run)
{
    const size_t rows = run->problem->training.count;
    const double share = (double)rows / (double)run->problem->profile.rows;

    return smaller((size_t)((double)run->settings->steps.batch * share) + (share < 1 ? 2 : 0),
                   rows);
}

size_t drove_batch_entries(const struct run *run, size_t rows)
{
    return most_entries(&run->problem->profile, rows,
                        run->settings->steps.sampling == SAMPLING_REPLACE);
}

size_t drove_most_touched(const struct run *run)
{
    const size_t ranks = rank_count(run->ranks);
    const size_t all = run->model->widths[0] * ranks;

    /* Noise reaches every weight, and each rank's part of a batch is rounded. */
    return run->settings->steps.noise > 0
               ? all
               : smaller(drove_batch_entries(run, run->settings->steps.batch + 2 * ranks), all);
}

void drove_worker_take_pass(const struct run *run, struct worker *worker, size_t rows)
{
    const struct updater *updater = &worker->updater;
    const struct planes *home = updater->own_size > 0 ? &updater->own : &updater->shared;

    worker->pass =
        drove_pass_take(run->model, &run->problem->training, run->settings->parallel.kernels, rows,
                        drove_batch_entries(run, rows), &worker->pool);
    worker->pass.wants_tangent = run->settings->steps.optimizer->find_divisors != NULL;
    worker->pass_rows = rows;
    if (!worker->pool.failed) {
        worker->pass.weights = home->of[PLANE_WEIGHTS];
        worker->pass.table = drove_updater_table(updater, PLANE_WEIGHTS);
    }
}

void drove_find_factors(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming)
{
    struct pass *pass = &worker->pass;

    pass->rows = rows;
    pass->count = count;
    pass->upcoming = upcoming;
    if (count == 0) {
        return;
    }

    pass->model->settings.kind->forward(pass);
    pass->model->settings.kind->backward(pass);
    for (size_t i = 0; i < count; i++) {
        exact_sum_add(&worker->tally.losses, pass->losses[i]);
    }
}

void drove_begin_step(const struct run *run, struct worker *worker, uint64_t number, size_t rows,
                      double start, double end)
{
    const struct step_settings *steps = &run->settings->steps;
    const struct course *course = &run->course;
    const double epoch = (double)course->epoch;
    double rate = course->rate * course->plateau_share *
                  drove_schedule_share(steps->schedule, steps->warmup, epoch + start, epoch + end,
                                       (double)run->settings->stop.epochs);

    if (steps->base_batch > 0) {
        rate *= (double)steps->batch / (double)steps->base_batch;
    }

    /* A rate that was chosen for a full batch would give each row of a short one too much say. */
    if (rows < steps->batch && course->may_retreat) {
        rate *= (double)rows / (double)steps->batch;
    }

    worker->updater.step = drove_step(steps->optimizer, number, rate, course->momentum);
    worker->updater.scale = 1 / (float)rows;
}
