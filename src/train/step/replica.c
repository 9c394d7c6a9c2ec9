#include "train/step/replica.h"

#include <string.h>

#define PIECE_FLOATS 2048

struct range drove_trained_part(const struct model *model, size_t size)
{
    const struct tensor *tensor = model->tensors;

    while (tensor->role == TENSOR_FIXED) {
        tensor++;
    }

    const size_t first = smaller(tensor->offset, size);

    return (struct range){first, size - first};
}

static bool is_copied(const struct weight_state *shared, size_t part)
{
    return shared->of[part] != NULL && part < STATE_MEAN;
}

double drove_replica_bytes(const struct plan *plan, const struct weight_state *shared)
{
    double parts = 0;

    for (size_t part = 0; part < STATE_COUNT; part++) {
        parts += is_copied(shared, part);
    }
    return parts * (double)plan->division.replica_size * sizeof(float);
}

void drove_replica_init(struct worker *worker)
{
    struct updater *updater = &worker->updater;
    const size_t size = worker->plan->division.replica_size;

    for (size_t part = 0; size > 0 && part < STATE_COUNT; part++) {
        if (is_copied(&updater->shared, part)) {
            updater->replica.of[part] = drove_pool_take(&worker->pool, size, sizeof(float));
        }
    }
    updater->replica.of[STATE_CURVATURE] = updater->shared.of[STATE_CURVATURE];
}

static void fetch(const struct worker *worker, size_t part)
{
    const struct updater *updater = &worker->updater;

    if (is_copied(&updater->replica, part)) {
        memcpy(updater->replica.of[part], updater->shared.of[part],
               worker->plan->division.replica_size * sizeof(float));
    }
}

void drove_fetch_weights(struct worker *worker)
{
    time_always(&worker->stopwatch);
    fetch(worker, STATE_WEIGHTS);
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

void drove_fetch_optimizer_state(struct worker *worker)
{
    for (size_t part = STATE_WEIGHTS + 1; part < STATE_COUNT; part++) {
        fetch(worker, part);
    }
}

static struct range own_share(const struct worker *worker)
{
    return share_of(worker->plan->division.replica_size, worker->member->index,
                    worker->member->count);
}

static float *replica_of(const struct worker *worker, size_t index, size_t part)
{
    return worker->shared->workers[index]->updater.replica.of[part];
}

/* The first replica plus the mean difference from it, so that a weight on which all agree stays. */
static void average(const struct worker *worker, size_t part)
{
    const struct plan *plan = worker->plan;
    const struct range own = own_share(worker);
    const float share = 1 / (float)plan->workers;
    float difference[PIECE_FLOATS];

    for (size_t at = own.first; at < own.first + own.count; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, own.first + own.count - at);
        const float *first = replica_of(worker, 0, part) + at;
        float *mean = worker->shared->state.of[part] + at;

        memcpy(mean, first, count * sizeof *mean);
        for (size_t i = 1; i < plan->workers; i++) {
            memcpy(difference, replica_of(worker, i, part) + at, count * sizeof *mean);
            plan->kernels->add_scaled(count, -1, first, difference);
            plan->kernels->add_scaled(count, share, difference, mean);
        }
    }
}

void drove_average_replicas(struct worker *worker)
{
    average(worker, STATE_WEIGHTS);
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

void drove_pull_replicas_together(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct range own = own_share(worker);
    const float alpha = (float)(plan->settings.parallel.elastic / (double)plan->workers);
    const float among_ranks = alpha / (float)rank_count(plan->ranks);
    float before[PIECE_FLOATS];
    float gap[PIECE_FLOATS];

    for (size_t at = own.first; at < own.first + own.count; at += PIECE_FLOATS) {
        const size_t count = smaller(PIECE_FLOATS, own.first + own.count - at);
        float *centre = worker->shared->state.of[STATE_WEIGHTS] + at;

        plan->kernels->copy(count, centre, before);
        for (size_t i = 0; i < plan->workers; i++) {
            float *replica = replica_of(worker, i, STATE_WEIGHTS) + at;

            plan->kernels->copy(count, replica, gap);
            plan->kernels->add_scaled(count, -1, before, gap);
            plan->kernels->add_scaled(count, -among_ranks, gap, replica);
            plan->kernels->add_scaled(count, alpha, gap, centre);
        }
    }
    lap(&worker->stopwatch, PHASE_REDUCTION);
}

void drove_average_optimizer_states(const struct worker *worker)
{
    for (size_t part = STATE_WEIGHTS + 1; part < STATE_COUNT; part++) {
        if (is_copied(&worker->updater.replica, part)) {
            average(worker, part);
        }
    }
}
