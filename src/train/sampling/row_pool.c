#include "train/sampling/row_pool.h"

#include "models/score.h"

#include <math.h>
#include <string.h>

#define BLOCK_ROWS 96

static size_t place_in_file(const struct plan *plan, size_t row)
{
    return plan->rows->data->sharded ? row * rank_count(plan->ranks) + rank_index(plan->ranks)
                                     : row;
}

static size_t count_classes(const struct view *view)
{
    const struct schema *schema = &view->data->schema;

    return schema->task == TASK_CLASSIFY ? schema->classes.count : 1;
}

static size_t class_of(const struct view *view, size_t row)
{
    const bool has_class =
        view->data->schema.task == TASK_CLASSIFY && view_target(view, row) != UNSEEN_CLASS;

    return has_class ? (size_t)view_target(view, row) : 0;
}

void drove_row_pool_take(struct row_pool *pool, const struct plan *plan, struct pool *memory)
{
    const struct view *view = plan->rows;
    const size_t held = view->data->rows.count;
    double file_rows = held > 0 ? (double)place_in_file(plan, held - 1) + 1 : 0;

    if (plan->settings.steps.sampling->pool_share == NULL) {
        return;
    }
    sum_over_ranks(plan->ranks, &file_rows, 1, LARGEST_OF_DOUBLES);

    pool->file_rows = (size_t)file_rows;
    pool->joined = drove_pool_take_zeroed(memory, pool->file_rows, sizeof *pool->joined);
    pool->rows = drove_pool_take(memory, view->count, sizeof *pool->rows);
    pool->difficulties = drove_pool_take_zeroed(memory, view->count, sizeof *pool->difficulties);
    pool->ranking = drove_pool_take(memory, 2 * view->count, sizeof *pool->ranking);
    pool->class_sizes = drove_pool_take_zeroed(memory, count_classes(view), sizeof(size_t));
    pool->class_members = drove_pool_take(memory, count_classes(view), sizeof(size_t));

    for (size_t i = 0; !memory->failed && i < view->count; i++) {
        pool->class_sizes[class_of(view, view_row(view, i))]++;
    }
}

/* Lists the rows inside the pool or those outside, and counts each class's members. */
static void list_rows(struct row_pool *pool, const struct plan *plan, bool inside)
{
    const struct view *view = plan->rows;

    memset(pool->class_members, 0, count_classes(view) * sizeof *pool->class_members);
    pool->count = 0;
    for (size_t i = 0; i < view->count; i++) {
        const uint32_t row = view_row(view, i);
        const bool has_joined = pool->joined[place_in_file(plan, row)] > 0;

        pool->class_members[class_of(view, row)] += has_joined;
        if (has_joined == inside) {
            pool->rows[pool->count++] = row;
        }
    }
}

/* After a rollback, the run has yet to reach the later epochs. */
static void forget_epochs_after(struct row_pool *pool, size_t epoch)
{
    for (size_t i = 0; i < pool->file_rows; i++) {
        pool->joined[i] = pool->joined[i] <= (double)(epoch + 1) ? pool->joined[i] : 0;
    }
}

/* A loss is weighted, and a heavy row is no harder for that. */
static void measure_losses(struct row_pool *pool, const struct plan *plan, const float *weights,
                           struct range own, drove_error *error)
{
    struct model model = *plan->model;
    struct view outside = *plan->rows;
    float *scores = drove_allocate(BLOCK_ROWS * model.outputs, sizeof *scores, error);
    bool is_sound = scores != NULL;

    model.parameters = (float *)weights;
    outside.subset = pool->rows;
    outside.count = pool->count;
    for (size_t done = 0; is_sound && done < own.count; done += BLOCK_ROWS) {
        const struct range block = {own.first + done, smaller(BLOCK_ROWS, own.count - done)};

        is_sound = drove_score(&model, &outside, plan->kernels, block, scores,
                               pool->difficulties + block.first, error);
    }
    for (size_t i = own.first; i < own.first + own.count; i++) {
        pool->difficulties[i] /= view_weight(&outside, pool->rows[i]);
    }
    free(scores);
}

/* Whole numbers in the order of the floats, with NaN last. */
static uint32_t sort_key(float difficulty)
{
    uint32_t bits = 0;

    memcpy(&bits, &difficulty, sizeof bits);
    if (isnan(difficulty)) {
        return UINT32_MAX;
    }
    return difficulty < 0 ? ~bits : bits | 1U << 31;
}

/* The sort is stable, so a shuffle before it breaks ties at random. */
static void rank_outsiders(struct row_pool *pool, const struct plan *plan, uint64_t key)
{
    const float *given = plan->rows->data->rows.difficulties;
    const struct permutation order = drove_permutation(~key, pool->count);

    for (size_t i = 0; i < pool->count; i++) {
        const uint32_t place = drove_permute(&order, i);
        const uint32_t row = pool->rows[place];

        pool->ranking[i] =
            (struct keyed){sort_key(given != NULL ? given[row] : pool->difficulties[place]), row};
    }
    drove_sort_keyed(pool->ranking, pool->ranking + pool->count, pool->count);
}

static void admit_easiest(struct row_pool *pool, const struct plan *plan, size_t epoch)
{
    const struct train_settings *settings = &plan->settings;
    const double share = settings->steps.sampling->pool_share(epoch, settings->stop.epochs);

    for (size_t i = 0; i < pool->count; i++) {
        const uint32_t row = pool->ranking[i].value;
        const size_t class = class_of(plan->rows, row);

        if ((double)pool->class_members[class] < share * (double)pool->class_sizes[class]) {
            pool->class_members[class]++;
            pool->joined[place_in_file(plan, row)] = (double)(epoch + 1);
        }
    }
    sum_over_ranks(plan->ranks, pool->joined, pool->file_rows, LARGEST_OF_DOUBLES);
}

void drove_row_pool_grow(struct row_pool *pool, const struct plan *plan, size_t epoch,
                         const float *weights, const struct member *member, struct sampler *sampler,
                         drove_error *error)
{
    const bool goes_by_loss = plan->rows->data->rows.difficulties == NULL;

    if (pool->joined == NULL || (goes_by_loss && epoch == 0)) {
        return;
    }

    if (member->index == 0) {
        forget_epochs_after(pool, epoch);
        list_rows(pool, plan, false);
    }
    drove_team_wait(member);
    if (goes_by_loss) {
        measure_losses(pool, plan, weights, share_of(pool->count, member->index, member->count),
                       error);
    }
    drove_team_wait(member);

    if (member->index == 0) {
        rank_outsiders(pool, plan, sampler->key);
        admit_easiest(pool, plan, epoch);
        list_rows(pool, plan, true);
        sampler->pool = pool->rows;
        sampler->pool_size = pool->count;
    }
    drove_team_wait(member);
}
