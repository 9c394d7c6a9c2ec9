#include "train/control/baseline.h"

#include "models/losses/loss.h"

#include <math.h>

/* It takes every row, as a sample could miss an outlier that holds most of the mean square. */
static struct target_summary summarize_targets(const struct plan *plan)
{
    const struct view *view = plan->rows;
    const struct schema *schema = &view->data->schema;
    double sums[2] = {0, 0};

    if (schema->task == TASK_CLASSIFY) {
        return (struct target_summary){schema->classes.count, .outputs = plan->model->outputs};
    }
    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const double target = view_target(view, row);

        sums[0] += view_weight(view, row) * target;
        sums[1] += view_weight(view, row) * target * target;
    }
    sum_over_ranks(plan->ranks, sums, COUNT_OF(sums), SUM_DOUBLES);
    return (struct target_summary){
        .outputs = plan->model->outputs,
        .mean = sums[0] / (double)plan->total_rows,
        .mean_square = sums[1] / (double)plan->total_rows,
    };
}

double drove_find_baseline(const struct plan *plan, double starting_loss)
{
    if (plan->model->loss == NULL) {
        return starting_loss;
    }

    const struct target_summary targets = summarize_targets(plan);

    return fmax(starting_loss,
                targets.classes > 0 ? log((double)targets.classes) : targets.mean_square / 2);
}

double drove_loss_of_constant(const struct plan *plan)
{
    if (plan->model->loss == NULL) {
        return 0;
    }

    const struct target_summary targets = summarize_targets(plan);

    return plan->model->loss->of_constant(&targets);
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
