#include "train/control/stopping.h"

#include "train/control/averaging.h"
#include "train/control/divergence.h"
#include "train/control/monitor.h"
#include "train/control/rollback.h"

#include <math.h>
#include <string.h>

#define PLATEAU_EPOCHS 2
#define PLATEAU_GAIN 1e-4 /* a smaller share of the loss is no gain */

static void halve_on_plateau(struct training_state *state, double loss)
{
    if (loss + PLATEAU_GAIN * fabs(loss) < state->plateau_loss) {
        state->plateau_loss = loss;
        state->plateau_epochs = 0;
    } else if (++state->plateau_epochs == PLATEAU_EPOCHS) {
        state->rate.plateau_share /= 2;
        state->plateau_epochs = 0;
    }
}

/* The model's own parameters keep the best epoch's weights. */
static void stop_early(struct control *control, double loss)
{
    struct training_state *state = &control->state;

    if (loss < state->best_loss) {
        state->best_loss = loss;
        state->best_epoch = state->epoch;
        memcpy(control->plan.model->parameters, drove_estimate(control),
               control->plan.model->size * sizeof(float));
    } else if (state->epoch - state->best_epoch >= (int64_t)control->plan.settings.stop.patience) {
        state->ending = ENDED_NO_IMPROVEMENT;
    }
}

static void close_epoch(struct control *control, double loss)
{
    struct training_state *state = &control->state;
    struct progress *progress = &control->monitor.progress;

    state->epoch++;
    progress->epoch = (size_t)state->epoch;
    progress->epoch_ended = true;
    progress->fraction = (double)state->epoch / (double)control->plan.settings.stop.epochs;
    progress->loss = loss * loss_unit(control->plan.problem);
    if (control->plan.measures.gradient_norm || control->plan.settings.steps.clip > 0) {
        progress->gradient_norm =
            sqrt(drove_exact_sum_value(&state->tally.squares) / (double)state->tally.steps);
    }

    state->position = 0;
    state->tally = (struct tally){0};
}

void drove_judge_epoch(struct control *control)
{
    const struct progress *progress = &control->monitor.progress;
    const struct train_settings *settings = &control->plan.settings;
    const double loss =
        drove_exact_sum_value(&control->state.tally.losses) / (double)control->plan.total_rows;

    if (!drove_check_workers(control) || !drove_accept_epoch(control, loss)) {
        return;
    }
    close_epoch(control, loss);

    if (settings->steps.schedule->halves_on_plateau) {
        halve_on_plateau(&control->state,
                         control->plan.problem->validates ? progress->validation_loss : loss);
    }
    if (settings->stop.patience > 0) {
        stop_early(control, progress->validation_loss);
    }
    if (progress->objective <= settings->stop.target_loss) {
        control->state.ending = ENDED_TARGET_MET;
    }
    if (!has_ended(control)) {
        drove_snapshot_if_sound(control);
    }
    drove_report_epoch(control);
}
