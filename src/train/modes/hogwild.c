/* Hogwild! (Niu, Recht, Re and Wright, 2011): every worker steps straight into the shared weights,
 * with no lock and no barrier. Where rows are sparse, two steps seldom meet, and a lost or stale
 * update is only a little more noise. */
#include "train/modes/fused_blocks.h"
#include "train/modes/race.h"
#include "train/modes/traffic.h"
#include "train/plan/asynchronous.h"
#include "train/plan/threads.h"
#include "train/step/hot_weights.h"

static void race(struct worker *worker)
{
    while (drove_claim_chunk(worker)) {
        while (drove_next_batch(worker)) {
            drove_find_gradient(worker);
            drove_apply_update(worker); /* straight into the shared weights */
        }
        drove_merge_hot_weights(worker, &race_of(worker)->merging);
    }
}

/* The same, where the model takes a whole chunk's steps itself. */
static void race_fused(struct worker *worker)
{
    for (struct range chunk = drove_claim_positions(worker); chunk.count > 0;
         chunk = drove_claim_positions(worker)) {
        drove_step_through_blocks(worker, &race_of(worker)->ratings, chunk);
        drove_merge_hot_weights(worker, &race_of(worker)->merging);
    }
}

static size_t run_epoch(struct worker *worker)
{
    return drove_run_race(worker, race_of(worker)->ratings.pairs != NULL ? race_fused : race);
}

static bool check(const struct problem *problem, drove_error *error)
{
    const size_t hot = problem->settings.parallel.hot;

    if (hot != HOT_AUTO && hot > 0 && problem->settings.objective.l1 > 0) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--hot cannot keep the exact zeros of --l1: use --hot 0");
    }
    return drove_check_asynchronous(problem, error);
}

static void divide(struct plan *plan)
{
    drove_divide_into_chunks(plan);
    drove_choose_hot_weights(plan);
    if (plan->settings.parallel.hot > 0 && rank_count(plan->ranks) == 1) {
        drove_make_up_for_averaging(plan, plan->workers, false);
    }
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    struct race *race = drove_race_init_shared(plan, state, pool);

    if (race != NULL) {
        race->ratings = drove_take_rating_list(plan, pool);
    }
    return race;
}

static void init_worker(struct worker *worker)
{
    drove_race_init_worker(worker);
    drove_fill_rating_list(worker, &race_of(worker)->ratings);
}

static const struct mode_option options[] = {{SETTING(parallel.hot)}, {SETTING(parallel.period)}};

const struct mode drove_hogwild = {
    .name = "hogwild",
    .options = options,
    .option_count = COUNT_OF(options),
    .averaging = STATE_MEAN,
    .check = check,
    .adapt_recipe = drove_recipe_for_shared_weights,
    .choose_threads = drove_threads_for_own_steps,
    .divide = divide,
    .init_shared = init_shared,
    .init_worker = init_worker,
    .run_epoch = run_epoch,
    .fetched_bytes = drove_fetched_in_race,
    .simulate_epoch = drove_simulate_race,
};
