#include "train/control/rollback.h"

#include "train/control/baseline.h"
#include "train/control/evaluate.h"

#include <math.h>
#include <string.h>

#define PROBE_ROWS 96
#define SOUND_LOSS 1.05 /* times the baseline */
#define RATE_DIVISOR 4

static void choose_probe(struct control *control)
{
    const struct view *view = &control->plan.problem->training;
    const size_t count = smaller(view->count, PROBE_ROWS);
    uint32_t *rows = drove_pool_take(&control->pool, count, sizeof *rows);

    for (size_t i = 0; rows != NULL && i < count; i++) {
        rows[i] = view_sample(view, i, count);
    }
    control->rollback.probe = *view;
    control->rollback.probe.subset = rows;
    control->rollback.probe.count = count;
    go_on_if(control, rows != NULL);
}

static void probe(struct control *control, struct worker *worker, const struct view *rows,
                  const struct weight_state *state)
{
    const double loss = drove_evaluate(control, worker, rows, state->of[STATE_WEIGHTS]).loss;

    if (leads(worker)) {
        control->rollback.probe_loss = loss;
    }
}

void drove_prepare_probe(struct control *control, struct worker *worker)
{
    let_leader(control, worker->member, choose_probe);
    if (control->halt != HALT_FAILED) {
        probe(control, worker, &control->rollback.probe, &control->shared.state);
    }
}

void drove_probe_weights(struct control *control, struct worker *worker)
{
    if (control->state.rate.is_automatic) {
        probe(control, worker, &control->rollback.probe, &control->shared.state);
    }
}

static bool probe_is_sound(const struct control *control)
{
    return drove_is_near_baseline(control, control->rollback.probe_loss, SOUND_LOSS);
}

void drove_snapshot_if_sound(struct control *control)
{
    if (control->state.rate.is_automatic && probe_is_sound(control)) {
        control->state.snapshot_epoch = control->state.epoch;
        control->rollback.action = SNAPSHOT_TAKE;
    }
}

void drove_roll_back(struct control *control, size_t epoch)
{
    struct training_state *state = &control->state;

    state->rate.initial = state->rate.initial / RATE_DIVISOR;
    state->rollbacks++;
    state->epoch = state->snapshot_epoch;
    state->position = 0;
    state->ending = ENDED_ALL_EPOCHS;
    state->tally = (struct tally){0};
    control->rollback.action = SNAPSHOT_RESTORE;
    control->epoch.restarts++;

    drove_warn(&control->job->warnings,
               "the loss blew up in epoch %zu; going back to the start of epoch %zu with the lower "
               "rate %.3g",
               epoch, (size_t)state->epoch + 1, state->rate.initial);
}

static void start_over_unless_sound(struct control *control)
{
    struct training_state *state = &control->state;
    const size_t bytes = control->plan.model->size * sizeof(float);

    if (probe_is_sound(control)) {
        return;
    }
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (control->rollback.snapshot.of[part] != NULL) {
            memset(control->rollback.snapshot.of[part], 0, bytes);
        }
    }
    memcpy(control->rollback.snapshot.of[STATE_WEIGHTS], control->plan.model->parameters, bytes);
    state->epoch = state->snapshot_epoch = state->best_epoch = 0;
    state->best_loss = state->plateau_loss = INFINITY;

    drove_warn(&control->job->warnings,
               "the harm was older than that; starting again from epoch 1");
}

static void copy_state(const struct weight_state *from, const struct weight_state *to,
                       struct range own)
{
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (from->of[part] != NULL && to->of[part] != NULL) {
            memcpy(to->of[part] + own.first, from->of[part] + own.first, own.count * sizeof(float));
        }
    }
}

void drove_take_or_restore_snapshot(struct control *control, struct worker *worker)
{
    const struct rollback *rollback = &control->rollback;
    const struct range own = own_parameters(control, worker->member);

    if (rollback->action == SNAPSHOT_TAKE) {
        copy_state(&control->shared.state, &rollback->snapshot, own);
    } else if (rollback->action == SNAPSHOT_RESTORE) {
        /* The snapshot was passed on a few rows, which may have missed the harm. */
        if (control->state.snapshot_epoch > 0) {
            probe(control, worker, control->plan.rows, &rollback->snapshot);
            let_leader(control, worker->member, start_over_unless_sound);
        }
        copy_state(&rollback->snapshot, &control->shared.state, own);
    }
}
