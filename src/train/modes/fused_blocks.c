#include "train/modes/fused_blocks.h"

#include "machine/memory_limit.h"
#include "train/step/staleness.h"

#define BLOCK_RATINGS 1024
#define FEWEST_BLOCKS 64 /* or their order would be too poor a shuffle */

static const struct block_step *block_step_of(const struct plan *plan)
{
    return plan->model->settings.kind->block_step;
}

bool drove_can_step_in_blocks(const struct problem *problem, const struct train_settings *settings)
{
    const struct sampling *sampling = settings->steps.sampling;

    return problem->model.settings.kind->block_step != NULL && drove_is_plain_descent(settings) &&
           sampling == &drove_shuffle && problem->training.data->rows.weights == NULL &&
           problem->training.count >= (size_t)FEWEST_BLOCKS * BLOCK_RATINGS;
}

struct rating_list drove_take_rating_list(const struct plan *plan, struct pool *pool)
{
    const size_t count = plan->rows->count;
    const double bytes = (double)count * (2 * sizeof(uint32_t) + sizeof(float));
    struct rating_list list = {0};
    drove_error no_room;

    if (drove_can_step_in_blocks(plan->problem, &plan->settings) &&
        !plan->settings.parallel.simulate &&
        drove_memory_require(bytes, "a copy of the ratings", &no_room)) {
        list.pairs = drove_pool_take(pool, count, 2 * sizeof *list.pairs);
        list.targets = drove_pool_take(pool, count, sizeof *list.targets);
    }
    return list;
}

void drove_fill_rating_list(const struct worker *worker, const struct rating_list *list)
{
    const struct plan *plan = worker->plan;
    const struct sampler sampler = drove_sampler(plan, 0);
    const struct range own =
        share_of(list->pairs != NULL ? plan->rows->count : 0, worker->index, plan->workers);
    uint32_t rows[BLOCK_RATINGS];

    for (size_t at = own.first; at < own.first + own.count; at += BLOCK_RATINGS) {
        const size_t count = smaller(BLOCK_RATINGS, own.first + own.count - at);

        drove_sample(&sampler, (struct range){at, count}, rows);
        for (size_t i = 0; i < count; i++) {
            block_step_of(plan)->list(plan->model, plan->rows, rows[i], list, at + i);
        }
    }
}

/* The gradient's norm, where it is wanted, is that of each block's first step. */
void drove_step_block(struct worker *worker, const struct rating_list *list, struct range places)
{
    const struct block_step *step = block_step_of(worker->plan);
    const struct descent descent = drove_descent_of(worker);

    if (worker->updater.squares != NULL && places.count > 0) {
        exact_sum_add(worker->updater.squares, step->squared_norm(&descent, list, places.first));
        worker->tally.steps++;
    }

    time_always(&worker->stopwatch);
    exact_sum_add(&worker->tally.losses, step->descend(&descent, list, places));
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

static void race_through_block(struct worker *worker, const struct rating_list *list,
                               size_t position, struct range places)
{
    const double rows = (double)worker->plan->rows->count;

    drove_begin_step(worker, 1, 1, (double)position / rows,
                     (double)(position + places.count) / rows);
    time_always(&worker->stopwatch);
    drove_note_read(worker);
    drove_step_block(worker, list, places);
    drove_note_writes(worker, places.count);
}

void drove_step_through_blocks(struct worker *worker, const struct rating_list *list,
                               struct range positions)
{
    const size_t end = positions.first + positions.count;
    const size_t whole_blocks = worker->plan->rows->count / BLOCK_RATINGS;
    const struct permutation order = drove_permutation(~worker->epoch->sampler.key, whole_blocks);

    for (size_t position = positions.first; position < end;) {
        const size_t turn = position / BLOCK_RATINGS;
        const size_t block = turn < whole_blocks ? drove_permute(&order, turn) : turn;
        const size_t place = block * BLOCK_RATINGS + position % BLOCK_RATINGS;
        const size_t count = smaller((turn + 1) * BLOCK_RATINGS, end) - position;

        race_through_block(worker, list, position, (struct range){place, count});
        position += count;
    }
}
