/* The baseline of the Hogwild! paper: the same race, with each update made under one lock. No
 * update is lost, but the workers queue for the lock, and their gradients are still stale. */
#include "train/modes/race.h"
#include "train/modes/traffic.h"
#include "train/plan/asynchronous.h"
#include "train/plan/threads.h"

static void race(struct worker *worker)
{
    pthread_mutex_t *lock = &race_of(worker)->lock;

    while (drove_claim_chunk(worker)) {
        while (drove_next_batch(worker)) {
            drove_find_gradient(worker);
            wait_for_lock(worker, lock);
            drove_apply_update(worker);
            pthread_mutex_unlock(lock);
        }
    }
}

static size_t run_epoch(struct worker *worker)
{
    return drove_run_race(worker, race);
}

static void divide(struct plan *plan)
{
    drove_divide_into_chunks(plan);
    plan->settings.parallel.hot = 0;
}

static const struct mode_option options[] = {{SETTING(parallel.period), .needs_ranks = true}};

const struct mode drove_locked = {
    .name = "locked",
    .options = options,
    .option_count = COUNT_OF(options),
    .averaging = STATE_MEAN,
    .check = drove_check_asynchronous,
    .adapt_recipe = drove_recipe_for_shared_weights,
    .choose_threads = drove_threads_under_one_lock,
    .divide = divide,
    .init_shared = drove_race_init_shared,
    .init_worker = drove_race_init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = drove_fetched_in_race,
    .simulate_epoch = drove_simulate_race,
};
