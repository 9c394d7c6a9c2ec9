#include "train/plan/threads.h"

#include "models/gradient.h"
#include "train/plan/tiles.h"

#include <math.h>

/* Costs on a current server core. Only their order of magnitude matters. */
#define ROW_SECONDS 30e-9
#define FETCH_SECONDS 0.15e-9        /* for a number of a dense row */
#define MULTIPLY_ADD_SECONDS 0.02e-9 /* each dense weight takes two a row */
#define ENTRY_SECONDS 3e-9           /* for a non-zero of a sparse row */
#define ENTRY_WIDTH_SECONDS 0.2e-9   /* and for each weight that it meets */
#define CUSTOM_WEIGHT_SECONDS 1e-9

/* A worker must gain more than its barriers, and the cache lines that it has to fetch from the
 * others, cost it. Sparse steps move the most. */
#define LEAST_DENSE_SHARD_SECONDS 12e-6
#define LEAST_BLOCK_SHARD_SECONDS 4e-6 /* where only gradients of blocks move */
#define LEAST_SPARSE_SHARD_SECONDS 40e-6
#define LEAST_EPOCH_SECONDS 0.3e-3 /* of an asynchronous worker */
#define LEAST_RUN_SECONDS 40e-3    /* to pay for finding the machine's layout */

/* For work that one worker does at a time, on weights that another has just had. */
#define HANDOVER_SECONDS 0.2e-6
#define MOVED_WEIGHT_SECONDS 0.3e-9

#define REGISTER_TILE_ROWS 6

static double row_seconds(const struct problem *problem)
{
    const struct model *model = &problem->model;
    const double entries = entries_per_row(&problem->profile);
    double seconds = ROW_SECONDS;

    if (model->settings.kind->sum_gradient != NULL) {
        return seconds + (double)model->size * CUSTOM_WEIGHT_SECONDS;
    }

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        if (is_dense(tensor, &problem->training)) {
            seconds += 2 * (double)(tensor->rows * tensor->width) * MULTIPLY_ADD_SECONDS;
        }
    }
    if (has_embedding(model, &problem->training)) {
        return seconds + entries * (ENTRY_SECONDS + (double)model->widths[1] * ENTRY_WIDTH_SECONDS);
    }
    return seconds + (double)model->widths[0] * FETCH_SECONDS;
}

double drove_step_seconds(const struct problem *problem)
{
    return row_seconds(problem) * (double)problem->settings.steps.batch;
}

/* One turn at all the weights that a step touches. */
static double turn_seconds(const struct problem *problem)
{
    const struct model *model = &problem->model;
    const struct tensor *embedding = feature_tensor(model);
    double weights = (double)model->size;

    if (has_embedding(model, &problem->training)) {
        const double entries =
            entries_per_row(&problem->profile) * (double)problem->settings.steps.batch;

        weights = fmin(weights, (double)embedding->offset +
                                    entries * (double)round_up(embedding->width, FLOATS_PER_LINE));
    }
    return HANDOVER_SECONDS + weights * MOVED_WEIGHT_SECONDS;
}

/* A reduction clause adds the workers' gradients one at a time, so W workers take
 * step / W + W turn. That is least at the root of step / turn. */
static size_t most_for_reduction(const struct problem *problem, size_t cores)
{
    if (problem->settings.parallel.reduction != REDUCE_CLAUSE) {
        return cores;
    }
    return clamp((size_t)lround(sqrt(drove_step_seconds(problem) / turn_seconds(problem))), 1,
                 cores);
}

static double epoch_seconds(const struct problem *problem)
{
    return row_seconds(problem) * (double)problem->training.count;
}

bool drove_is_worth_a_team(const struct problem *problem)
{
    return epoch_seconds(problem) * (double)problem->settings.stop.epochs >= LEAST_RUN_SECONDS;
}

/* A tall batch pays for a worker sooner, but has work for only one a block. */
static size_t threads_for_blocks(const struct problem *problem, size_t own_batch, size_t cores)
{
    const size_t by_time =
        (size_t)(row_seconds(problem) * (double)own_batch / LEAST_BLOCK_SHARD_SECONDS);

    if (problem->settings.parallel.reduction == REDUCE_CLAUSE ||
        !drove_is_tall(&problem->model, &problem->training, problem->settings.steps.batch)) {
        return 1;
    }
    return clamp(smaller(by_time, own_batch / TALL_BLOCK_ROWS), 1, cores);
}

size_t drove_threads_to_share_steps(const struct problem *problem, size_t cores,
                                    const struct warnings *warnings)
{
    const double own_share = (double)problem->training.count / (double)problem->profile.rows;
    const double least = has_embedding(&problem->model, &problem->training)
                             ? LEAST_SPARSE_SHARD_SECONDS
                             : LEAST_DENSE_SHARD_SECONDS;
    const size_t batch = (size_t)((double)problem->settings.steps.batch * own_share);
    const size_t by_time = clamp((size_t)(drove_step_seconds(problem) * own_share / least), 1,
                                 most_for_reduction(problem, cores));
    const size_t by_rows = larger(batch / REGISTER_TILE_ROWS, 1);

    if (by_rows < by_time) {
        drove_warn(warnings,
                   "a batch of %zu rows keeps only %zu of %zu cores busy; a larger --batch would "
                   "use more",
                   problem->settings.steps.batch, by_rows, cores);
    }
    return larger(smaller(by_time, by_rows), threads_for_blocks(problem, batch, cores));
}

size_t drove_threads_for_own_steps(const struct problem *problem, size_t cores,
                                   const struct warnings *warnings)
{
    const size_t by_time = (size_t)(epoch_seconds(problem) / LEAST_EPOCH_SECONDS);
    const size_t by_steps = problem->training.count / problem->settings.steps.batch;

    (void)warnings;
    return clamp(smaller(by_time, by_steps), 1, cores);
}

/* Once the lock is always held, further workers only queue. */
size_t drove_threads_under_one_lock(const struct problem *problem, size_t cores,
                                    const struct warnings *warnings)
{
    const size_t by_lock = (size_t)(drove_step_seconds(problem) / turn_seconds(problem));

    return drove_threads_for_own_steps(problem, clamp(by_lock, 1, cores), warnings);
}
