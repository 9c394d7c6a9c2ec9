#include "train/rounds.h"

#include "train/copies.h"
#include "train/threads.h"
#include "train/watch.h"

#include <math.h>

/* By default a round is long enough that averaging costs a fifth of it. */
#define AVERAGING_SECONDS 0.5e-9 /* for a weight */
#define ROUND_TO_AVERAGING 4
#define FEWEST_ROUND_ROWS 256
#define FEWEST_ROUND_STEPS 8

static size_t default_period(const struct run *run)
{
    const double averaging = (double)run->model->size * AVERAGING_SECONDS;
    const size_t steps =
        (size_t)(ROUND_TO_AVERAGING * averaging / drove_step_seconds(run->problem));

    return larger(steps,
                  larger(FEWEST_ROUND_ROWS / run->settings->steps.batch, FEWEST_ROUND_STEPS));
}

size_t drove_arrange_rounds(struct run *run)
{
    const size_t batch = run->settings->steps.batch;
    const size_t period = run->settings->parallel.period;
    const double rows = (double)run->problem->profile.rows;
    double workers = (double)run->worker_count;

    sum_over_ranks(run->ranks, &workers, 1, SUM_DOUBLES);

    const double round_rows =
        fmin(workers * (double)(period > 0 ? period : default_period(run)) * (double)batch, rows);

    async_run(run)->round_rows = (size_t)round_rows;
    return (size_t)(round_rows * (double)run->problem->training.count / rows) + 2 * batch + 2;
}

/* Rounded to whole batches, so that only the epoch's last one is short. */
static struct range own_batches(const struct run *run, struct range round)
{
    const struct range own = drove_own_positions(&run->sampler, round);
    const size_t batch = run->settings->steps.batch;
    const size_t rows = run->problem->training.count;
    const size_t first = smaller(round_up(own.first, batch), rows);

    return (struct range){first, smaller(round_up(own.first + own.count, batch), rows) - first};
}

/* A rank counts in proportion to its rows. */
static void average_over_ranks(struct run *run, struct worker *worker)
{
    const struct range trained = drove_trained_part(run->model, run->model->size);
    const float share = (float)run->problem->training.count / (float)run->problem->profile.rows;
    float *weights = run->planes.of[PLANE_WEIGHTS] + trained.first;

    time_always(&worker->stopwatch);
    if (leads(worker)) {
#pragma omp simd
        for (size_t i = 0; i < trained.count; i++) {
            weights[i] *= share;
        }
        sum_over_ranks(run->ranks, weights, trained.count, SUM_FLOATS);
    }
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_COMMUNICATION);
}

void drove_run_rounds(struct run *run, struct worker *worker,
                      void (*run_round)(struct run *run, struct worker *worker, struct range own))
{
    const size_t rows = run->problem->profile.rows;
    size_t position = (size_t)run->course.position;

    while (position < rows && keep_watch(run, worker, position)) {
        const struct range round = {position, smaller(async_run(run)->round_rows, rows - position)};

        run_round(run, worker, own_batches(run, round));
        if (rank_count(run->ranks) > 1) {
            average_over_ranks(run, worker);
        }
        position += round.count;
    }

    if (leads(worker)) {
        run->reached = position;
    }
}
