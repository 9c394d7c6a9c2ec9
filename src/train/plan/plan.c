#include "train/plan/plan.h"

#include "machine/memory_limit.h"
#include "train/modes/mode.h"

/* The team can be smaller than the one asked for, so only now is the number of workers known. A
 * simulation hosts them all on one thread, or lets one stand for all where their number is of no
 * consequence. */
static void count_workers(struct plan *plan, size_t threads)
{
    struct parallel_settings *parallel = &plan->settings.parallel;

    if (!parallel->simulate) {
        parallel->threads = threads;
    }
    plan->workers = parallel->mode->simulate_epoch != NULL ? parallel->threads : threads;

    int64_t total = (int64_t)plan->workers;

    sum_over_ranks(plan->ranks, &total, 1, SUM_INT64S);
    plan->total_workers = (size_t)total;
}

void drove_make_plan(struct plan *plan, const struct problem *problem, const struct job *job,
                     size_t threads, struct pool *pool)
{
    const struct mode *mode = problem->settings.parallel.mode;

    *plan = (struct plan){
        .problem = problem,
        .settings = problem->settings,
        .model = &problem->model,
        .kernels = problem->settings.parallel.kernels,
        .measures = job->measures,
        .rows = &problem->training,
        .total_rows = problem->profile.rows,
        .ranks = job->ranks,
    };
    count_workers(plan, threads);
    if (!problem->takes_steps) {
        return;
    }

    plan->precision = fastest_version(precision_asked(&plan->settings), plan->kernels);
    plan->tiles = drove_cut_tiles(plan->model, plan->rows, pool);
    if (is_sparse(plan) && !is_asynchronous(mode)) {
        plan->ownership = drove_share_columns(&problem->profile, feature_tensor(plan->model),
                                              plan->settings.steps.batch, plan->workers, pool);
    }
    if (mode->divide != NULL) {
        mode->divide(plan);
    }
    if (is_sparse(plan) && plan->model->settings.kind->penalize_by_use == NULL) {
        plan->inverse_frequencies = drove_find_inverse_frequencies(
            &problem->profile, plan->model->widths[0], plan->division.replica_rows, pool);
    }
}

bool drove_is_plain_descent(const struct train_settings *settings)
{
    const struct step_settings *steps = &settings->steps;

    return steps->optimizer == drove_optimizer_named("sgd") && steps->batch == 1 &&
           steps->clip == 0 && steps->noise == 0 && !steps->precondition &&
           steps->weight_decay == 0 && settings->objective.l1 == 0;
}

void drove_require_of_workers(const struct plan *plan, double bytes, struct pool *pool)
{
    if (!pool->failed &&
        !drove_memory_require(bytes * (double)plan->workers, "the workers' buffers", pool->error)) {
        pool->failed = true;
    }
}

size_t drove_own_batch(const struct plan *plan)
{
    const size_t rows = plan->rows->count;
    const double share = (double)rows / (double)plan->total_rows;

    return smaller((size_t)((double)plan->settings.steps.batch * share) + (share < 1 ? 2 : 0),
                   rows);
}

size_t drove_batch_entries(const struct plan *plan, size_t rows)
{
    return most_entries(&plan->problem->profile, rows, plan->settings.steps.sampling->repeats_rows);
}

size_t drove_most_touched(const struct plan *plan)
{
    const size_t ranks = rank_count(plan->ranks);
    const size_t all = plan->model->widths[0] * ranks;

    /* Noise reaches every weight, and each rank's part of a batch is rounded. */
    return plan->settings.steps.noise > 0
               ? all
               : smaller(drove_batch_entries(plan, plan->settings.steps.batch + 2 * ranks), all);
}
