#include "train/copies.h"

#include <math.h>
#include <string.h>

#define PIECE_FLOATS 2048
#define MOST_RAISE 4
#define PLAIN_WORKERS 16 /* with no more, a linear model does best at its usual rate */

struct range drove_trained_part(const struct model *model, size_t size)
{
    const struct tensor *tensor = model->tensors;

    while (tensor->role == TENSOR_FIXED) {
        tensor++;
    }

    const size_t first = smaller(tensor->offset, size);

    return (struct range){first, size - first};
}

static bool is_copied(const struct run *run, size_t plane)
{
    return run->planes.of[plane] != NULL && plane < PLANE_MEAN && async_run(run)->own_size > 0;
}

double drove_copy_bytes(const struct run *run)
{
    double planes = 0;

    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        planes += is_copied(run, plane);
    }
    return planes * (double)async_run(run)->own_size * sizeof(float);
}

void drove_copy_take(const struct run *run, struct worker *worker)
{
    struct updater *updater = &worker->updater;

    updater->own_size = async_run(run)->own_size;
    updater->own_rows = async_run(run)->own_rows;
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (is_copied(run, plane)) {
            updater->own.of[plane] =
                drove_pool_take(&worker->pool, updater->own_size, sizeof(float));
        }
    }
    updater->own.of[PLANE_CURVATURE] = run->planes.of[PLANE_CURVATURE];
}

static void copy_plane(const struct run *run, const struct worker *worker, size_t plane)
{
    if (is_copied(run, plane)) {
        memcpy(worker->updater.own.of[plane], run->planes.of[plane],
               worker->updater.own_size * sizeof(float));
    }
}

static void renew(const struct run *run, struct worker *worker)
{
    struct async_worker *own = async_worker(worker);
    const size_t rows = run->problem->profile.rows;
    const size_t batch = run->settings->steps.batch;

    for (size_t plane = PLANE_WEIGHTS + 1; plane < PLANE_COUNT; plane++) {
        copy_plane(run, worker, plane);
    }
    if (own->resets == run->resets) {
        return;
    }

    drove_copy_refresh(run, worker);
    own->resets = run->resets;
    own->steps = ((size_t)run->course.epoch * rows + (size_t)run->course.position) / batch /
                 run->worker_count / rank_count(run->ranks);
}

void drove_copies_renew(const struct run *run, struct worker *first)
{
    for (struct worker *worker = first; worker != NULL; worker = worker->next) {
        renew(run, worker);
    }
}

void drove_copy_refresh(const struct run *run, struct worker *worker)
{
    copy_plane(run, worker, PLANE_WEIGHTS);
}

/* The first copy plus the mean difference from it, so a weight on which all agree stays as it is.
 */
void drove_average_copies(const struct run *run, enum plane plane, struct range part)
{
    const struct kernels *kernels = run->settings->parallel.kernels;
    const float share = 1 / (float)run->worker_count;
    float difference[PIECE_FLOATS];

    for (size_t at = part.first; at < part.first + part.count; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, part.first + part.count - at);
        const float *first = run->workers[0]->updater.own.of[plane] + at;
        float *mean = run->planes.of[plane] + at;

        memcpy(mean, first, count * sizeof *mean);
        for (size_t i = 1; i < run->worker_count; i++) {
            memcpy(difference, run->workers[i]->updater.own.of[plane] + at, count * sizeof *mean);
            kernels->add_scaled(count, -1, first, difference);
            kernels->add_scaled(count, share, difference, mean);
        }
    }
}

void drove_pool_states(const struct run *run, const struct worker *worker)
{
    const struct member *member = worker->member;

    for (size_t plane = PLANE_WEIGHTS + 1; plane < PLANE_COUNT; plane++) {
        if (is_copied(run, plane)) {
            drove_average_copies(run, plane,
                                 share_of(async_run(run)->own_size, member->index, member->count));
        }
    }
}

/* Averaging takes the noise out of the workers' steps, and dilutes what few of them have learnt.
 * Where a higher rate cannot be unstable, an automatic one makes up for that. */
void drove_make_up_for_averaging(struct run *run, double workers)
{
    struct step_settings *steps = &run->problem->settings.steps;
    const struct model_kind *kind = run->model->settings.kind;

    if (!run->problem->rate_is_chosen || steps->optimizer->find_divisors == NULL) {
        return;
    }
    if (kind->is_linear) {
        steps->rate *= fmin(fmax(workers / PLAIN_WORKERS, 1), MOST_RAISE);
    } else if (run->model->settings.hidden.count > 0) {
        steps->rate *= fmin(sqrt(workers), MOST_RAISE);
    }
}
