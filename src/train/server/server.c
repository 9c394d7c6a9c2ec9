#include "train/server/server.h"

#include "train/step/replica.h"

#include <string.h>

static struct range span_of(const struct tiles *tiles, struct range some)
{
    if (some.count == 0) {
        return (struct range){0};
    }

    const struct range first = tile_parameters(&tiles->items[some.first]);
    const struct range last = tile_parameters(&tiles->items[some.first + some.count - 1]);

    return (struct range){first.first, last.first + last.count - first.first};
}

static size_t count_features(size_t features, size_t shard, size_t shards)
{
    size_t count = 0;

    for (size_t first = 0; first < features; first += FLOATS_PER_LINE) {
        if (shard_of_feature(first, shards) == shard) {
            count += smaller(FLOATS_PER_LINE, features - first);
        }
    }
    return count;
}

struct server *drove_server_take(const struct plan *plan, struct pool *pool)
{
    const size_t count = plan->settings.parallel.shards;
    struct server_shard *shards = drove_pool_take(pool, count, sizeof *shards);
    struct client **clients = drove_pool_take_zeroed(pool, plan->workers, sizeof(struct client *));
    struct server *server = drove_pool_take(pool, 1, sizeof *server);

    if (server == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const struct range tiles = drove_share_tiles(&plan->tiles, i, count);

        shards[i] = (struct server_shard){
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .tiles = tiles,
            .dense = span_of(&plan->tiles, tiles),
            .features = is_sparse(plan) ? count_features(plan->model->widths[0], i, count) : 0,
        };
    }
    *server = (struct server){.shard_count = count, .shards = shards, .clients = clients};
    return server;
}

/* Downpour applies the sum of the steps' gradients. Their mean keeps the penalty in proportion, and
 * to an adaptive optimiser it is all one; the others make up for it in their rate. So does
 * every optimiser where a late link has held back several pushes, which then come as one. */
static struct step step_of(const struct plan *plan, const struct push *push)
{
    const size_t period = plan->settings.parallel.push;
    struct step step = push->last_step;

    if (plan->settings.steps.optimizer->find_divisors == NULL) {
        step.rate *= (float)push->steps;
    } else if (push->steps > period) {
        step.rate *= (float)push->steps / (float)period;
    }
    return step;
}

void drove_apply_push(struct worker *worker, const struct updater *updater,
                      struct server_shard *shard, const struct push *push)
{
    const struct updater of_replica = worker->updater;
    const struct gradient_slice slice = {push->dense, shard->tiles, push->sparse, .is_whole = true};

    worker->updater = *updater;
    worker->updater.step = step_of(worker->plan, push);
    worker->updater.scale = 1 / (float)push->rows;
    worker->updater.shared.of[STATE_SEEN] = push->seen_sums;

    wait_for_lock(worker, &shard->lock);
    drove_apply_gradient(worker, &slice);
    worker->staleness += (double)push->steps * (double)(shard->steps - push->seen_steps);
    worker->stale_steps += (double)push->steps;
    shard->steps += push->steps;
    pthread_mutex_unlock(&shard->lock);

    worker->updater = of_replica;
}

static void clear_other_shards(const struct worker *leader, float *values)
{
    const struct plan *plan = leader->plan;
    const struct server *server = server_of(leader);
    const struct tensor *embedding = feature_tensor(plan->model);

    for (size_t i = 0; i < server->shard_count; i++) {
        const struct range dense = server->shards[i].dense;

        if (is_remote(plan, i)) {
            memset(values + dense.first, 0, dense.count * sizeof *values);
        }
    }
    for (uint32_t row = 0; is_sparse(plan) && row < embedding->rows; row++) {
        if (is_remote(plan, shard_of_feature(row, server->shard_count))) {
            memset(values + embedding->offset + row * embedding->width, 0,
                   embedding->width * sizeof *values);
        }
    }
}

/* A sum in which all other ranks give zeros is a broadcast. */
void drove_gather_shards(const struct worker *leader)
{
    const struct plan *plan = leader->plan;
    const struct range trained = drove_trained_part(plan->model, plan->model->size);

    for (size_t part = 0; part < STATE_MEAN; part++) {
        float *values = leader->shared->state.of[part];

        if (values != NULL) {
            clear_other_shards(leader, values);
            sum_over_ranks(plan->ranks, values + trained.first, trained.count, SUM_FLOATS);
        }
    }
}
