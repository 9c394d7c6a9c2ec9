#include "train/run.h"

#include "machine/memory_limit.h"
#include "train/worker.h"

#include <string.h>

static bool needs_plane(const struct problem *problem, enum plane plane)
{
    const struct train_settings *settings = &problem->settings;

    switch (plane) {
    case PLANE_STATE_0:
    case PLANE_STATE_1:
        return (size_t)(plane - PLANE_STATE_0) < settings->steps.optimizer->state_per_weight;
    case PLANE_OWED_DOWN:
    case PLANE_OWED_UP:
        return settings->objective.l1 > 0;
    case PLANE_LAG:
        return settings->steps.average && !settings->parallel.mode->asynchronous;
    case PLANE_MEAN:
        return settings->steps.average && settings->parallel.mode->asynchronous;
    default:
        return plane == PLANE_WEIGHTS;
    }
}

static bool require_planes(const struct run *run)
{
    double planes = 0;

    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        planes += needs_plane(run->problem, plane);
    }

    const double copies =
        1 + run->problem->rate_is_chosen +
        (run->settings->parallel.mode->replicated ? (double)run->worker_count : 0);

    return drove_memory_require(copies * planes * (double)run->model->size * sizeof(float),
                                "the weights and the optimiser's state", run->error);
}

static void take_planes(struct run *run)
{
    const size_t size = run->model->size;

    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (needs_plane(run->problem, plane)) {
            run->planes.of[plane] = drove_pool_take(&run->pool, size, sizeof(float));
            run->good.of[plane] = run->problem->rate_is_chosen
                                      ? drove_pool_take(&run->pool, size, sizeof(float))
                                      : NULL;
        }
    }
    run->planes.of[PLANE_CURVATURE] = run->problem->curvature;
    if (needs_plane(run->problem, PLANE_LAG)) {
        run->average = drove_pool_take_zeroed(&run->pool, size, sizeof(float));
    }
}

/* Any worker may draw any row, so no node is a better home for it than another. */
static void spread_rows(const struct member *member, const struct dataset *data)
{
    const struct rows *rows = &data->rows;
    const size_t width = rows->layout == LAYOUT_PAIRS ? 2 : data->schema.features;
    const size_t entries =
        rows->layout == LAYOUT_SPARSE ? rows->starts[rows->count] : rows->count * width;

    if (rows->mapping == NULL) {
        drove_team_spread(member, rows->columns, rows->columns ? entries * sizeof(uint32_t) : 0);
        drove_team_spread(member, rows->values, rows->values ? entries * sizeof(float) : 0);
        drove_team_spread(member, rows->bytes, rows->bytes ? entries : 0);
    }
}

/* The team can be smaller than the one asked for, so only now is the number of workers known. A
 * synchronous run is the same with any number, and one stands in for all in its simulation. */
static void count_workers(struct run *run, const struct member *member)
{
    struct parallel_settings *parallel = &run->problem->settings.parallel;

    if (!parallel->simulate) {
        parallel->threads = member->count;
    }
    run->worker_count = parallel->mode->asynchronous ? parallel->threads : member->count;
}

static void arrange(struct run *run, const struct member *member)
{
    count_workers(run, member);
    if (!go_on_if(run, require_planes(run))) {
        return;
    }

    spread_rows(member, run->problem->training.data);
    take_planes(run);
    run->tiles = drove_cut_tiles(run->model, &run->problem->training, &run->pool);
    run->workers = drove_pool_take_zeroed(&run->pool, run->worker_count, sizeof(struct worker *));
    if (is_sparse(run) && !run->model->settings.kind->on_ratings) {
        run->rarities =
            drove_find_rarities(&run->problem->profile, run->model->widths[0], &run->pool);
    }

    if (go_on_if(run, !run->pool.failed)) {
        run->settings->parallel.mode->arrange(run);
        go_on_if(run, !run->pool.failed);
    }
}

/* Each member is the first to write its slice, which puts it on that member's NUMA node. */
static void start_planes(struct run *run, const struct member *member)
{
    const struct range slice = share_of(run->model->size, member->index, member->count);

    for (size_t plane = 0; plane < PLANE_CURVATURE; plane++) {
        if (run->planes.of[plane] != NULL) {
            memset(run->planes.of[plane] + slice.first, 0, slice.count * sizeof(float));
        }
    }
    memcpy(run->planes.of[PLANE_WEIGHTS] + slice.first, run->model->parameters + slice.first,
           slice.count * sizeof(float));
}

bool drove_check_workers(struct run *run)
{
    bool are_well = true;

    for (size_t i = 0; are_well && i < run->worker_count; i++) {
        const struct worker *worker = run->workers[i];

        if (worker == NULL) {
            are_well = FAIL(run->error, DROVE_NO_MEMORY, "out of memory: cannot start a worker");
        } else if (worker->error.status != DROVE_OK) {
            *run->error = worker->error;
            are_well = false;
        }
    }
    return go_on_if(run, are_well);
}

struct worker *drove_run_join(struct run *run, const struct member *member)
{
    if (member->index == 0) {
        arrange(run, member);
    }
    drove_team_wait(member);
    if (run->halt == HALT_FAILED) {
        return NULL;
    }

    const struct range hosted = share_of(run->worker_count, member->index, member->count);
    struct worker *first = NULL;

    start_planes(run, member);
    for (size_t i = hosted.first + hosted.count; i-- > hosted.first;) {
        first = run->workers[i] = drove_worker_create(run, member, i, first);
    }

    drove_team_wait(member);
    if (member->index == 0) {
        drove_check_workers(run);
    }
    drove_team_wait(member);
    return run->halt == HALT_FAILED ? NULL : first;
}

void drove_run_free(struct run *run)
{
    for (size_t i = 0; run->workers != NULL && i < run->worker_count; i++) {
        drove_worker_destroy(run->workers[i]);
    }
    drove_pool_free(&run->pool);
}
