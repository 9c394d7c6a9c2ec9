#include "train/step/rating_grid.h"

#include <string.h>

#define FEWEST_BLOCK_RATINGS 256 /* on average */
#define RATING_BYTES (2 * sizeof(uint32_t) + sizeof(float))
#define RATINGS_PER_PAGE 512

enum side {
    USERS,
    ITEMS,
    SIDES
};

size_t drove_count_groups(const struct profile *profile)
{
    size_t groups = MOST_GROUPS;

    while (groups > 1 && (groups * groups * FEWEST_BLOCK_RATINGS > profile->rows ||
                          (double)groups * profile->top_share > 1)) {
        groups /= 2;
    }
    return groups;
}

double drove_grid_bytes(const struct problem *problem)
{
    return 2.0 * (double)problem->training.count * RATING_BYTES +
           (double)problem->model.size * sizeof(float);
}

/* One side's groups, as they fill. */
struct grouping {
    size_t ratings[MOST_GROUPS];
    size_t total;
    size_t last;
};

/* The next group in turn that has no more than the mean. The frequent come first, so the rare even
 * out what they leave. */
static size_t join_group(struct grouping *side, size_t groups, size_t ratings)
{
    do {
        side->last = side->last + 1 < groups ? side->last + 1 : 0;
    } while (side->ratings[side->last] * groups > side->total);

    side->ratings[side->last] += ratings;
    side->total += ratings;
    return side->last;
}

static enum side side_of(const struct plan *plan, size_t entity)
{
    return *name_at(&plan->rows->data->schema.entities, entity) == USER_PREFIX ? USERS : ITEMS;
}

static void form_groups(struct rating_grid *grid, const struct plan *plan)
{
    const size_t entities = plan->model->widths[0];
    struct grouping sides[SIDES] = {0};
    uint32_t next_row[SIDES * MOST_GROUPS + 1] = {0};

    for (size_t entity = 0; entity < entities; entity++) {
        const enum side side = side_of(plan, entity);
        const size_t group =
            join_group(&sides[side], grid->groups, plan->problem->profile.frequencies[entity]);

        grid->group_of[entity] = (uint8_t)group;
        grid->row_of[entity] = (uint32_t)(side * grid->groups + group);
        next_row[grid->row_of[entity] + 1]++;
    }

    for (size_t i = 0; i < SIDES * grid->groups; i++) {
        next_row[i + 1] += next_row[i];
    }
    grid->items = entities - next_row[grid->groups];
    for (size_t entity = 0; entity < entities; entity++) {
        grid->row_of[entity] = next_row[grid->row_of[entity]]++;
        grid->entity_at[grid->row_of[entity]] = (uint32_t)entity;
    }

    for (size_t group = 0; group < grid->groups; group++) {
        grid->most_of_a_group = larger(grid->most_of_a_group, sides[USERS].ratings[group]);
    }
}

static struct rating_list take_list(struct pool *pool, size_t count)
{
    return (struct rating_list){
        .pairs = drove_pool_take(pool, count, 2 * sizeof(uint32_t)),
        .targets = drove_pool_take(pool, count, sizeof(float)),
    };
}

void drove_grid_init(struct rating_grid *grid, const struct plan *plan, struct pool *pool)
{
    const struct tensor *factors = feature_tensor(plan->model);
    const size_t groups = drove_count_groups(&plan->problem->profile);

    *grid = (struct rating_grid){
        .groups = groups,
        .ratings = take_list(pool, plan->rows->count),
        .blocks = drove_pool_take(pool, groups * groups, sizeof *grid->blocks),
        .factors = {.shared = drove_pool_take(pool, factors->rows, factors->width * sizeof(float)),
                    .width = factors->width},
        .group_of = drove_pool_take(pool, factors->rows, sizeof *grid->group_of),
        .row_of = drove_pool_take(pool, factors->rows, sizeof *grid->row_of),
        .entity_at = drove_pool_take(pool, factors->rows, sizeof *grid->entity_at),
        .counts = drove_pool_take(pool, plan->workers * groups, sizeof *grid->counts),
    };
    if (!pool->failed) {
        form_groups(grid, plan);
        grid->spare = take_list(pool, smaller(plan->workers, groups) * grid->most_of_a_group);
    }
}

/* A rating of a damaged file is unknown, which fails the run once its epoch ends. */
static size_t user_group(const struct rating_grid *grid, const struct view *rows, size_t position)
{
    const uint32_t user = drove_view_pair(rows, view_row(rows, position))[USERS];

    return user != UNSEEN_ENTITY ? grid->group_of[user] : 0;
}

/* In the sort every worker writes to every page, and all would wait while the system clears it. */
static void touch_ratings(const struct rating_list *list, struct range places)
{
    for (size_t at = places.first; at < places.first + places.count; at += RATINGS_PER_PAGE) {
        list->pairs[2 * at] = 0;
        list->targets[at] = 0;
    }
}

/* A counting sort by the users' groups, which keeps the file's order within each. Leaves where each
 * group starts in starts[groups + 1]. */
static void sort_by_users(const struct rating_grid *grid, struct worker *worker, size_t *starts)
{
    const struct plan *plan = worker->plan;
    const struct block_step *step = plan->model->settings.kind->block_step;
    const struct range own = share_of(plan->rows->count, worker->index, plan->workers);
    uint32_t counts[MOST_GROUPS] = {0};
    size_t next[MOST_GROUPS] = {0};

    for (size_t at = own.first; at < own.first + own.count; at++) {
        counts[user_group(grid, plan->rows, at)]++;
    }
    touch_ratings(&grid->ratings, own);
    memcpy(grid->counts + worker->index * grid->groups, counts, grid->groups * sizeof *counts);
    drove_team_wait(worker->member);

    starts[0] = 0;
    for (size_t group = 0; group < grid->groups; group++) {
        starts[group + 1] = starts[group];
        for (size_t i = 0; i < plan->workers; i++) {
            next[group] = i == worker->index ? starts[group + 1] : next[group];
            starts[group + 1] += grid->counts[i * grid->groups + group];
        }
    }
    for (size_t at = own.first; at < own.first + own.count; at++) {
        step->list(plan->model, plan->rows, view_row(plan->rows, at), &grid->ratings,
                   next[user_group(grid, plan->rows, at)]++);
    }
    drove_team_wait(worker->member);
}

static void copy_ratings(const struct rating_list *from, struct range places,
                         const struct rating_list *to, size_t first)
{
    memcpy(to->pairs + 2 * first, from->pairs + 2 * places.first,
           2 * places.count * sizeof *to->pairs);
    memcpy(to->targets + first, from->targets + places.first, places.count * sizeof *to->targets);
}

/* Deals one group of users' ratings to its blocks. Each goes to a random one of its block's places
 * so far, and what was there to the end, which shuffles the block (Fisher and Yates). */
static void deal_to_blocks(const struct rating_grid *grid, const struct rating_list *spare,
                           struct range places, struct range *blocks, uint64_t key)
{
    const struct rating_list *list = &grid->ratings;
    size_t counts[MOST_GROUPS] = {0};

    copy_ratings(list, places, spare, 0);
    for (size_t i = 0; i < places.count; i++) {
        counts[grid->group_of[spare->pairs[2 * i + ITEMS]]]++;
    }
    for (size_t group = 0, first = places.first; group < grid->groups; first += counts[group++]) {
        blocks[group] = (struct range){first, 0};
    }

    for (size_t i = 0; i < places.count; i++) {
        const uint32_t *pair = spare->pairs + 2 * i;
        struct range *block = &blocks[grid->group_of[pair[ITEMS]]];
        const size_t end = block->first + block->count++;
        const size_t place = block->first + random_below(key, places.first + i, block->count);

        list->pairs[2 * end + USERS] = list->pairs[2 * place + USERS];
        list->pairs[2 * end + ITEMS] = list->pairs[2 * place + ITEMS];
        list->targets[end] = list->targets[place];
        list->pairs[2 * place + USERS] = grid->row_of[pair[USERS]];
        list->pairs[2 * place + ITEMS] = grid->row_of[pair[ITEMS]];
        list->targets[place] = spare->targets[i];
    }
}

void drove_grid_fill(const struct rating_grid *grid, struct worker *worker)
{
    const uint64_t key = random_key(worker->plan->settings.steps.seed, FOR_ORDER, 0);
    const struct range own = own_groups(grid, worker);
    const size_t room = smaller(worker->index, own.first) * grid->most_of_a_group;
    const struct rating_list spare = {grid->spare.pairs + 2 * room, grid->spare.targets + room};
    size_t starts[MOST_GROUPS + 1];

    sort_by_users(grid, worker, starts);
    for (size_t group = own.first; group < own.first + own.count; group++) {
        const size_t count = smaller(starts[group + 1] - starts[group], grid->most_of_a_group);

        deal_to_blocks(grid, &spare, (struct range){starts[group], count},
                       grid->blocks + group * grid->groups, key);
    }
    drove_team_wait(worker->member);
}

void drove_grid_take_factors(const struct rating_grid *grid, struct worker *worker)
{
    const struct embedding weights = drove_worker_embedding(worker, STATE_WEIGHTS);
    const struct plan *plan = worker->plan;
    const struct range own = share_of(plan->model->widths[0], worker->index, plan->workers);

    time_always(&worker->stopwatch);
    plan->kernels->gather(&weights, own.count, grid->entity_at + own.first,
                          embedding_row(&grid->factors, own.first));
    lap(&worker->stopwatch, PHASE_REDUCTION);
    wait_for_team(worker);
}

void drove_grid_return_factors(const struct rating_grid *grid, struct worker *worker)
{
    const struct embedding weights = drove_worker_embedding(worker, STATE_WEIGHTS);
    const struct plan *plan = worker->plan;
    const struct range own = share_of(plan->model->widths[0], worker->index, plan->workers);

    time_always(&worker->stopwatch);
    plan->kernels->gather(&grid->factors, own.count, grid->row_of + own.first,
                          embedding_row(&weights, own.first));
    lap(&worker->stopwatch, PHASE_REDUCTION);
    wait_for_team(worker);
}
