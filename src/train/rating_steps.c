#include "train/rating_steps.h"

#include "machine/memory_limit.h"

#define BLOCK_RATINGS 1024
#define FEWEST_BLOCKS 64 /* or their order would be too poor a shuffle */

void drove_ratings_arrange(struct run *run)
{
    const struct parallel_settings *parallel = &run->settings->parallel;
    const struct view *view = &run->problem->training;
    const double bytes = (double)view->count * (2 * sizeof(uint32_t) + sizeof(float));
    struct async_run *async = async_run(run);
    drove_error no_room;

    if (run->model->settings.kind->on_ratings && is_plain_descent(run->settings) &&
        run->settings->steps.sampling == SAMPLING_SHUFFLE && view->data->rows.weights == NULL &&
        !parallel->simulate && !parallel->mode->serialized &&
        view->count >= (size_t)FEWEST_BLOCKS * BLOCK_RATINGS &&
        drove_memory_require(bytes, "a copy of the ratings", &no_room)) {
        async->pairs = drove_pool_take(&run->pool, view->count, 2 * sizeof *async->pairs);
        async->targets = drove_pool_take(&run->pool, view->count, sizeof *async->targets);
    }
}

void drove_ratings_equip(const struct run *run, const struct worker *worker)
{
    const struct async_run *async = async_run(run);
    const struct view *view = &run->problem->training;
    const struct sampler sampler = drove_sampler(run->problem, run->ranks, 0);
    const struct range own = share_of(view->count, worker->index, run->worker_count);
    const float mean = run->model->parameters[0];
    uint32_t rows[BLOCK_RATINGS];

    for (size_t at = own.first; at < own.first + own.count; at += BLOCK_RATINGS) {
        const size_t count = smaller(BLOCK_RATINGS, own.first + own.count - at);

        drove_sample(&sampler, (struct range){at, count}, rows);
        for (size_t i = 0; i < count; i++) {
            const uint32_t *pair = drove_view_pair(view, rows[i]);
            const bool is_known = pair[0] != UNSEEN_ENTITY && pair[1] != UNSEEN_ENTITY;

            /* Training rows are unknown only in a damaged file, which fails the run anyway. */
            async->pairs[2 * (at + i)] = is_known ? pair[0] : 0;
            async->pairs[2 * (at + i) + 1] = is_known ? pair[1] : 0;
            async->targets[at + i] = view_target(view, rows[i]) - mean;
        }
    }
}

/* The kernel measures nothing, so a run that does takes one step of each block the usual way. */
static void step_slowly(const struct run *run, struct worker *worker, size_t position, size_t place)
{
    const struct sampler sampler = drove_sampler(run->problem, run->ranks, 0);

    drove_take_chunk(run, worker, (struct range){position, 1}, (double)position, 1);
    drove_sample(&sampler, (struct range){place, 1}, worker->rows);
    drove_read_step(run, worker);
    drove_write_step(run, worker);
}

static void step_block(const struct run *run, struct worker *worker, size_t position,
                       struct range places)
{
    const struct async_run *async = async_run(run);
    const double rows = (double)run->problem->training.count;

    drove_begin_step(run, worker, 1, 1, (double)position / rows,
                     (double)(position + places.count) / rows);

    const struct rating_steps steps = {
        .count = places.count,
        .pairs = async->pairs + 2 * places.first,
        .targets = async->targets + places.first,
        .rate = worker->updater.step.rate,
        .l2 = run->problem->first_penalty.l2,
    };

    time_always(&worker->stopwatch);
    exact_sum_add(&worker->tally.losses,
                  worker->pass.kernels->step_ratings(&steps, &worker->pass.table));
    lap(&worker->stopwatch, PHASE_GRADIENT);
    drove_publish_steps(worker, places.count);
}

void drove_ratings_step(const struct run *run, struct worker *worker, struct range positions)
{
    const size_t end = positions.first + positions.count;
    const size_t whole_blocks = run->problem->training.count / BLOCK_RATINGS;
    const struct permutation order = drove_permutation(~run->sampler.key, whole_blocks);
    const size_t slow = worker->updater.squares != NULL || worker->stopwatch.stride > 0;

    for (size_t position = positions.first; position < end;) {
        const size_t turn = position / BLOCK_RATINGS;
        const size_t block = turn < whole_blocks ? drove_permute(&order, turn) : turn;
        const size_t place = block * BLOCK_RATINGS + position % BLOCK_RATINGS;
        const size_t count = smaller((turn + 1) * BLOCK_RATINGS, end) - position;

        if (slow > 0) {
            step_slowly(run, worker, position, place);
        }
        step_block(run, worker, position, (struct range){place + slow, count - slow});
        position += count;
    }

    async_worker(worker)->chunk = positions;
    async_worker(worker)->begun = positions.count;
}
