#include "train/step/revision.h"

#include "machine/spin_lock.h"

void drove_take_seen_sums(struct worker *worker, struct updater *updater)
{
    float *seen = drove_pool_take_zeroed(&worker->pool, worker->plan->model->size, sizeof *seen);

    updater->shared.of[STATE_SEEN] = updater->replica.of[STATE_SEEN] = seen;
    updater->packed.of[STATE_SEEN] = drove_pool_take(&worker->pool, updater->room, sizeof *seen);
}

void drove_remember_sums(struct worker *worker, const uint32_t *rows, size_t count)
{
    const struct plan *plan = worker->plan;
    const struct embedding sums = drove_worker_embedding(worker, STATE_GRADIENT_SUMS);
    const struct embedding seen = drove_worker_embedding(worker, STATE_SEEN);
    const bool touches_all = plan->settings.steps.noise > 0;

    plan->kernels->copy(plan->tiles.dense_size, home_state(worker)->of[STATE_GRADIENT_SUMS],
                        worker->updater.shared.of[STATE_SEEN]);
    if (!is_sparse(plan)) {
        return;
    }

    for (size_t i = 0; i < (touches_all ? 1 : count); i++) {
        const struct sparse_row used = used_features(plan->rows, rows[i]);

        for (size_t k = 0; k < (touches_all ? plan->model->widths[0] : used.count); k++) {
            const size_t feature = touches_all ? k : used.columns[k];

            plan->kernels->copy(sums.width, embedding_row(&sums, feature),
                                embedding_row(&seen, feature));
        }
    }
}

atomic_bool *drove_take_weight_locks(const struct plan *plan, struct pool *pool)
{
    return drove_pool_take_zeroed(pool, plan->tiles.count + feature_tensor(plan->model)->rows,
                                  sizeof(atomic_bool));
}

static void apply_locked(struct worker *worker, const struct gradient_slice *slice,
                         atomic_bool *its_lock)
{
    spin_lock(its_lock);
    drove_apply_gradient(worker, slice);
    spin_unlock(its_lock);
}

/* Updates the row at `first`, and as many after it as nobody else holds. Returns their number. A
 * worker waits only while it holds no lock, so none can wait for ever. */
static size_t apply_free_rows(struct worker *worker, const struct sparse_gradient *all,
                              size_t first, atomic_bool *locks)
{
    struct sparse_gradient rows = {
        .count = 1,
        .columns = all->columns + first,
        .hits = all->hits != NULL ? all->hits + first : NULL,
        .sums = all->sums + first * feature_tensor(worker->plan->model)->width,
    };

    spin_lock(&locks[rows.columns[0]]);
    while (first + rows.count < all->count && try_to_lock(&locks[rows.columns[rows.count]])) {
        rows.count++;
    }

    drove_apply_gradient(worker, &(struct gradient_slice){.rows = rows, .is_whole = true});
    for (size_t i = 0; i < rows.count; i++) {
        spin_unlock(&locks[rows.columns[i]]);
    }
    return rows.count;
}

void drove_apply_atomically(struct worker *worker, const struct gradient_slice *slice,
                            atomic_bool *locks)
{
    const size_t tiles = worker->plan->tiles.count;

    /* Clipping needs the norm of the whole step, so whole steps take turns. */
    if (worker->plan->settings.steps.clip > 0) {
        apply_locked(worker, slice, &locks[0]);
        return;
    }

    for (size_t i = 0; i < tiles; i++) {
        const struct gradient_slice tile = {slice->dense, {i, 1}, .is_whole = true};

        apply_locked(worker, &tile, &locks[i]);
    }
    for (size_t done = 0; done < slice->rows.count;) {
        done += apply_free_rows(worker, &slice->rows, done, locks + tiles);
    }
}
