/* Stratified SGD (DSGD, by Gemulla, Nijkamp, Haas and Sismanis, 2011). Cut the users and the items
 * into G groups each. The blocks on one diagonal of that grid share no user and no item:
 *
 *     stratum 0     stratum 1     stratum 2
 *       x . .         . x .         . . x
 *       . x .         . . x         x . .
 *       . . x         x . .         . x .
 *
 * So workers step through them rating by rating without races, and it changes no bit who takes
 * which. An epoch is the G strata, with a barrier after each. */
#include "train/modes/strata.h"

#include "machine/memory_limit.h"
#include "train/modes/fused_blocks.h"
#include "train/step/rating_grid.h"

#include <math.h>

struct strata {
    struct rating_grid grid;
    size_t sizes[MOST_GROUPS]; /* the ratings in each */
    bool is_filled;
};

static struct range block_of(const struct rating_grid *grid, size_t stratum, size_t users)
{
    return grid->blocks[users * grid->groups + (users + stratum) % grid->groups];
}

/* A worker keeps its users, and the items come to it. */
static void step_through_stratum(struct worker *worker, const struct rating_grid *grid,
                                 size_t stratum, struct range positions)
{
    const struct range own = own_groups(grid, worker);
    const double rows = (double)worker->plan->total_rows;

    drove_begin_step(worker, 1, 1, (double)positions.first / rows,
                     (double)(positions.first + positions.count) / rows);
    for (size_t users = own.first; users < own.first + own.count; users++) {
        drove_step_block(worker, &grid->ratings, block_of(grid, stratum, users));
    }
    wait_after_steps(worker);
}

/* In one fixed order, the frequent items would follow each group of users, not tie them together.
 */
static size_t take_strata(struct worker *worker, const struct strata *strata)
{
    const size_t groups = strata->grid.groups;
    const struct permutation order = drove_permutation(worker->epoch->sampler.key, groups);
    size_t position = 0;

    for (size_t turn = 0; turn < groups; turn++) {
        const size_t stratum = drove_permute(&order, turn);
        const struct range positions = {position, strata->sizes[stratum]};

        if (position >= worker->epoch->start) {
            if (!poll_together(worker, position)) {
                return position;
            }
            step_through_stratum(worker, &strata->grid, stratum, positions);
        }
        position += positions.count;
    }
    return worker->plan->total_rows;
}

static void fill(struct worker *worker, struct strata *strata)
{
    const struct rating_grid *grid = &strata->grid;
    const struct range own = own_groups(grid, worker);

    drove_grid_fill(grid, worker);
    for (size_t stratum = own.first; stratum < own.first + own.count; stratum++) {
        for (size_t users = 0; users < grid->groups; users++) {
            strata->sizes[stratum] += block_of(grid, stratum, users).count;
        }
    }
    if (leads(worker)) {
        strata->is_filled = true;
    }
}

static size_t run_epoch(struct worker *worker)
{
    struct strata *strata = worker->shared->mode;

    if (!strata->is_filled) {
        fill(worker, strata);
    }
    drove_grid_take_factors(&strata->grid, worker);

    const size_t reached = take_strata(worker, strata);

    drove_grid_return_factors(&strata->grid, worker);
    return reached;
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    struct strata *strata = drove_pool_take_zeroed(pool, 1, sizeof *strata);

    (void)state;
    if (strata != NULL) {
        drove_grid_init(&strata->grid, plan, pool);
    }
    return strata;
}

static void init_worker(struct worker *worker)
{
    const struct strata *strata = worker->shared->mode;

    worker->pass.embedding = strata->grid.factors;
}

/* In an epoch each of its groups of users meets every item, and its share of the factors is copied
 * in and out. */
static double fetched_bytes(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct strata *strata = worker->shared->mode;
    const double rows = (double)(own_groups(&strata->grid, worker).count * strata->grid.items) +
                        2 * (double)plan->model->widths[0] / (double)plan->workers;

    return plan->workers > 1 ? rows * (double)strata->grid.factors.width * sizeof(float) /
                                   (double)plan->total_rows
                             : 0;
}

static void adapt_recipe(const struct problem *problem, const struct ranks *ranks,
                         struct recipe *recipe)
{
    (void)problem;
    (void)ranks;
    recipe->batch = 1;
}

/* The fewest workers who take a stratum in as few turns as all the cores would. */
static size_t choose_threads(const struct problem *problem, size_t cores,
                             const struct warnings *warnings)
{
    const size_t groups = drove_count_groups(&problem->profile);

    (void)warnings;
    return divide_up(groups, divide_up(groups, cores));
}

static const struct mode_option options[] = {{SETTING(parallel.reduction)}};

static const struct mode in_strata = {
    .name = "sync",
    .variant = "strata",
    .options = options,
    .option_count = COUNT_OF(options),
    .adapt_recipe = adapt_recipe,
    .choose_threads = choose_threads,
    .init_shared = init_shared,
    .init_worker = init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = fetched_bytes,
};

static bool allows_strata(const struct problem *problem, const struct job *job)
{
    struct train_settings settings = problem->settings;

    settings.steps.batch = larger(settings.steps.batch, 1);
    if (settings.steps.optimizer == NULL && isnan(settings.steps.momentum)) {
        settings.steps.optimizer = drove_optimizer_named("sgd");
    }
    return drove_can_step_in_blocks(problem, &settings) && !settings.steps.average &&
           settings.parallel.reduction == REDUCE_ORDERED && rank_count(job->ranks) == 1;
}

/* A given rate is for the mean gradient of a batch, so it keeps the usual batch. */
static bool implies_minibatches(const struct problem *problem, const struct job *job)
{
    const struct step_settings *steps = &problem->settings.steps;

    if (steps->batch == 0 && steps->base_batch == 0 && steps->rate < 1) {
        drove_warn(&job->warnings, "--lr is for the mean gradient of a large batch; for a rate of "
                                   "one rating's step, add --batch 1");
    }
    return steps->batch == 0 && (!isnan(steps->rate) || steps->base_batch > 0);
}

static bool has_room(const struct problem *problem)
{
    drove_error no_room;

    return drove_memory_require(drove_grid_bytes(problem), "a copy of the ratings", &no_room);
}

const struct mode *drove_prefer_strata(const struct problem *problem, const struct job *job)
{
    const bool suits = allows_strata(problem, job) && !implies_minibatches(problem, job) &&
                       (problem->resumed != NULL
                            ? drove_safetensors_has(&problem->resumed->file, in_strata.variant)
                            : has_room(problem));

    return suits ? &in_strata : problem->settings.parallel.mode;
}
