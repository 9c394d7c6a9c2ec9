#include "train/control/averaging.h"

/* Synchronous runs average the weights after every step, and the others after every epoch. */
void drove_update_average(struct control *control, const struct member *member)
{
    const struct range slice = own_parameters(control, member);
    const size_t rows = control->plan.total_rows;
    const size_t batch = control->plan.settings.steps.batch;
    const size_t epoch = (size_t)control->state.epoch;
    const size_t position = (size_t)control->state.position;
    const float *weights = control->shared.state.of[STATE_WEIGHTS];
    float *mean = control->shared.state.of[STATE_MEAN];

    if (control->average != NULL) {
        drove_average_iterates(&control->shared.state, slice,
                               epoch * divide_up(rows, batch) + divide_up(position, batch),
                               control->average);
    } else if (mean != NULL && position == rows && control->epoch.start < rows) {
        for (size_t i = slice.first; i < slice.first + slice.count; i++) {
            mean[i] += (weights[i] - mean[i]) / (float)(epoch + 1);
        }
    }
    drove_team_wait(member);
}

const float *drove_estimate(const struct control *control)
{
    const float *mean = control->shared.state.of[STATE_MEAN];

    if (mean != NULL &&
        (control->state.epoch > 0 || control->reached == control->plan.total_rows)) {
        return mean;
    }
    return control->average != NULL ? control->average : control->shared.state.of[STATE_WEIGHTS];
}
