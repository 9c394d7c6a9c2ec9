#include "train/control/baseline.h"

#include "models/losses/loss.h"

#include <math.h>

static struct target_moments summarize_targets(const struct plan *plan)
{
    const struct profile *profile = &plan->problem->profile;

    return (struct target_moments){
        .classes = plan->rows->data->schema.classes.count,
        .outputs = plan->model->outputs,
        .mean = profile->target_mean,
        .mean_square = profile->target_mean_square,
    };
}

double drove_find_baseline(const struct plan *plan, double starting_loss)
{
    if (plan->model->loss == NULL) {
        return starting_loss;
    }

    const struct target_moments targets = summarize_targets(plan);

    return fmax(starting_loss,
                targets.classes > 0 ? log((double)targets.classes) : targets.mean_square / 2);
}

double drove_loss_of_constant(const struct plan *plan)
{
    if (plan->model->loss == NULL) {
        return 0;
    }

    const struct target_moments targets = summarize_targets(plan);
    double loss = 0;

    if (targets.classes == 0) {
        return plan->model->loss->of_constant(&targets);
    }
    for (size_t k = 0; k < targets.classes; k++) {
        loss += plan->model->loss->of_class(plan->model->outputs,
                                            plan->problem->profile.class_shares[k]);
    }
    return loss;
}

/* A loss that drove does not know may be negative or near zero without being small. A model under a
 * constraint cannot run away, so any finite loss will do. */
bool drove_is_near_baseline(const struct control *control, double loss, double times)
{
    const struct model *model = control->plan.model;
    const double baseline = control->state.baseline;
    const double size = fmax(fabs(baseline), model->loss == NULL ? 1 : 1e-6);

    return isfinite(loss) &&
           (model->settings.kind->project != NULL || loss <= baseline + (times - 1) * size);
}
