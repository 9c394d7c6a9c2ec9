/* The loop over epochs, which is the same in every mode. All members of the team run it. */
#include "train/epochs.h"

#include "train/control/averaging.h"
#include "train/control/bookkeeping.h"
#include "train/control/checkpoint.h"
#include "train/control/evaluate.h"
#include "train/control/result.h"
#include "train/control/rollback.h"
#include "train/control/stopping.h"
#include "train/control/traffic.h"
#include "train/modes/mode.h"

#include <math.h>

/* So it is after resuming from an epoch whose review was interrupted. */
static bool has_no_steps_left(const struct worker *worker)
{
    return worker->epoch->start == worker->plan->total_rows;
}

/* A worker's failure here is found when the epoch is judged. */
static void choose_rows(struct control *control, struct worker *worker)
{
    drove_row_pool_grow(&control->row_pool, worker->plan, control->epoch.number,
                        control->shared.state.of[STATE_WEIGHTS], worker->member,
                        &control->epoch.sampler, &worker->error);
}

static void take_steps(struct control *control, struct worker *worker)
{
    const struct parallel_settings *parallel = &worker->plan->settings.parallel;
    const struct mode *mode = parallel->mode;
    const bool simulates = parallel->simulate && mode->simulate_epoch != NULL;
    size_t reached = worker->plan->total_rows;

    if (!has_no_steps_left(worker)) {
        reached = simulates ? mode->simulate_epoch(worker) : mode->run_epoch(worker);
    }
    drove_note_steps(worker, reached - worker->epoch->start);
    if (leads(worker)) {
        control->reached = reached;
    }
}

static void judge_unless_interrupted(struct control *control)
{
    if (control->review == REVIEW_OPEN) {
        control->review = REVIEW_NONE;
        drove_judge_epoch(control);
    }
}

/* Measures the weights, and lets the leader decide whether to go on, stop or roll back. */
static void review_epoch(struct control *control, struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const bool wants_objective =
        plan->measures.objective_each_epoch || !isnan(plan->settings.stop.target_loss);

    drove_update_average(control, worker->member);
    drove_measure(control, worker, drove_estimate(control), wants_objective);
    drove_probe_weights(control, worker);
    let_leader(control, worker->member, judge_unless_interrupted);
    drove_take_or_restore_snapshot(control, worker);
}

static void run_epoch(struct control *control, struct worker *worker)
{
    let_leader(control, worker->member, drove_begin_epoch);
    choose_rows(control, worker);
    take_steps(control, worker);
    let_leader(control, worker->member, drove_end_epoch);

    if (control->halt != HALT_FAILED && control->reached == worker->plan->total_rows) {
        review_epoch(control, worker);
    }
    let_leader(control, worker->member, drove_checkpoint_pause);
}

void drove_run_epochs(struct control *control, struct worker *worker)
{
    drove_prepare_probe(control, worker);
    if (control->halt == HALT_FAILED) {
        return;
    }
    let_leader(control, worker->member, drove_begin_run);

    do {
        drove_take_or_restore_snapshot(control, worker);
        while (control->halt == HALT_NONE && !has_ended(control)) {
            run_epoch(control, worker);
        }
    } while (control->halt != HALT_FAILED && !drove_conclude(control, worker));
}
