#include "train/control/divergence.h"

#include "models/losses/loss.h"
#include "train/control/baseline.h"
#include "train/control/rollback.h"
#include "train/plan/defaults.h"

#include <math.h>

#define MOST_ROLLBACKS 10

/* How many times the baseline a loss may be. The user's rate gets the benefit of the doubt until
 * the end, since a loss can rise far and come down again. */
#define OWN_EPOCH_LIMIT 4.0
#define OWN_RESULT_LIMIT 1.5
#define USER_EPOCH_LIMIT 1e6
#define USER_RESULT_LIMIT 10.0

static void give_up(struct control *control, size_t epoch, double loss)
{
    const double rate = control->state.rate.initial;
    double suggested = 0;

    if (!go_on_if(control, drove_choose_rate(control->plan.problem, control->job->ranks, &suggested,
                                             control->error))) {
        return;
    }
    drove_fail(control->error, DROVE_DIVERGED,
               "training diverged in epoch %zu: at the rate %.3g the loss went from %.3g to %.3g; "
               "try --lr %.2g",
               epoch, rate, control->state.baseline * loss_unit(control->plan.problem),
               isfinite(loss) ? loss * loss_unit(control->plan.problem) : INFINITY,
               suggested < rate * 0.9 ? suggested : rate / 10);
    control->halt = HALT_FAILED;
}

static bool may_roll_back(const struct control *control)
{
    return control->state.rate.is_automatic && control->state.rollbacks < MOST_ROLLBACKS;
}

static bool reject(struct control *control, size_t epoch, double loss)
{
    if (may_roll_back(control)) {
        drove_roll_back(control, epoch);
    } else {
        give_up(control, epoch, loss);
    }
    return false;
}

/* A linear classifier's gradient is bounded, and so is an adaptive step. Its first steps may
 * overshoot, but they do not feed on themselves. */
static bool recovers_by_itself(const struct control *control)
{
    const struct model *model = control->plan.model;

    return model->settings.kind->is_convex && model->loss->has_bounded_slope &&
           control->plan.settings.steps.optimizer->find_divisors != NULL;
}

bool drove_accept_epoch(struct control *control, double loss)
{
    const bool is_strict = may_roll_back(control) && !recovers_by_itself(control);

    return drove_is_near_baseline(control, loss, is_strict ? OWN_EPOCH_LIMIT : USER_EPOCH_LIMIT) ||
           reject(control, (size_t)control->state.epoch + 1, loss);
}

static void warn_if_useless(const struct control *control, double loss)
{
    const double constant = drove_loss_of_constant(&control->plan);

    if (constant > 0 && loss > OWN_RESULT_LIMIT * constant) {
        drove_warn(&control->job->warnings,
                   "the loss ended at %.3g, and a constant guess gets %.3g; try another --lr or "
                   "--scale, or more --epochs",
                   loss * loss_unit(control->plan.problem),
                   constant * loss_unit(control->plan.problem));
    }
}

bool drove_accept_result(struct control *control, double loss, double objective)
{
    const size_t epoch = (size_t)control->state.epoch + (control->state.position > 0);
    double limit = may_roll_back(control) ? OWN_RESULT_LIMIT : USER_RESULT_LIMIT;

    /* A run that was told to stop cannot go back, and may be caught at a bad moment. */
    if (control->halt != HALT_NONE) {
        control->state.rate.is_automatic = false;
        limit = USER_EPOCH_LIMIT;
    }
    if (!isfinite(objective) || !drove_is_near_baseline(control, loss, limit)) {
        return reject(control, epoch, loss);
    }
    warn_if_useless(control, loss);
    return true;
}
