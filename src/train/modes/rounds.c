#include "train/modes/rounds.h"

#include "train/plan/threads.h"
#include "train/step/replica.h"
#include "train/step/staleness.h"

#include <math.h>

/* By default a round is long enough that averaging costs a fifth of it. */
#define AVERAGING_SECONDS 0.5e-9 /* for a weight */
#define ROUND_TO_AVERAGING 4
#define FEWEST_ROUND_ROWS 256
#define FEWEST_ROUND_STEPS 8

static size_t default_period(const struct plan *plan)
{
    const double averaging = (double)plan->model->size * AVERAGING_SECONDS;
    const size_t steps =
        (size_t)(ROUND_TO_AVERAGING * averaging / drove_step_seconds(plan->problem));

    return larger(steps,
                  larger(FEWEST_ROUND_ROWS / plan->settings.steps.batch, FEWEST_ROUND_STEPS));
}

size_t drove_divide_into_rounds(struct plan *plan)
{
    const size_t batch = plan->settings.steps.batch;
    const size_t given = plan->settings.parallel.period;
    const size_t period = given > 0 ? given : default_period(plan);
    const double rows = (double)plan->total_rows;
    const double round_rows =
        fmin((double)plan->total_workers * (double)period * (double)batch, rows);

    plan->division.round_rows = (size_t)round_rows;
    return (size_t)(round_rows * (double)plan->rows->count / rows) + 2 * batch + 2;
}

/* Rounded to whole batches, so that only the epoch's last one is short. */
static struct range own_batches(const struct worker *worker, struct range positions)
{
    const struct range own = drove_own_positions(&worker->epoch->sampler, positions);
    const size_t batch = worker->plan->settings.steps.batch;
    const size_t rows = worker->plan->rows->count;
    const size_t first = smaller(round_up(own.first, batch), rows);

    return (struct range){first, smaller(round_up(own.first + own.count, batch), rows) - first};
}

bool drove_next_round(const struct worker *worker, struct round *round)
{
    const size_t left = worker->plan->total_rows - round->end;

    if (left == 0 || !poll_together(worker, round->end)) {
        return false;
    }

    const struct range positions = {round->end, smaller(worker->plan->division.round_rows, left)};

    round->own = own_batches(worker, positions);
    round->end += positions.count;
    return true;
}

/* A rank counts in proportion to its rows. */
void drove_average_ranks(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct range trained = drove_trained_part(plan->model, plan->model->size);
    const float share = (float)plan->rows->count / (float)plan->total_rows;
    float *weights = worker->shared->state.of[STATE_WEIGHTS] + trained.first;

    if (rank_count(plan->ranks) == 1) {
        return;
    }

    time_always(&worker->stopwatch);
    if (leads(worker)) {
#pragma omp simd
        for (size_t i = 0; i < trained.count; i++) {
            weights[i] *= share;
        }
        sum_over_ranks(plan->ranks, weights, trained.count, SUM_FLOATS);
        worker->bytes_sent += (double)(trained.count * sizeof *weights);
    }
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_COMMUNICATION);
}

void drove_draw_share(struct worker *worker, struct range round)
{
    const size_t batch = worker->plan->settings.steps.batch;
    const struct range steps =
        share_of(divide_up(round.count, batch), worker->index, worker->plan->workers);
    const size_t first = smaller(steps.first * batch, round.count);
    const size_t count = smaller(steps.count * batch, round.count - first);

    drove_draw_chunk(worker, (struct range){round.first + first, count}, (double)round.first,
                     (double)round.count / (double)larger(count, 1));
    drove_note_read(worker);
}
