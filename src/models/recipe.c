#include "models/recipe.h"

#include "data/curvature.h"
#include "models/losses/loss.h"

#include <float.h>
#include <math.h>

size_t drove_batch_for(const struct profile *profile, size_t steps, size_t most)
{
    size_t batch = 1;

    while (2 * batch <= most && 2 * batch * steps <= profile->rows) {
        batch *= 2;
    }
    return batch;
}

size_t drove_epochs_for(const struct profile *profile, size_t rows, size_t least, size_t most)
{
    const size_t epochs = rows / profile->rows;

    return clamp(epochs > least ? round_up(epochs, 5) : epochs, least, most);
}

bool drove_step_curvature(const struct rate_query *query, double *curvature, drove_error *error)
{
    const double batch = (double)query->batch;
    double of_row = 0;
    double of_all = 0;
    double of_steepest = 0;

    if (!drove_row_curvature(query->view, query->diagonal, &of_row, error) ||
        (batch > 1 && !drove_batch_curvature(query->view, query->diagonal, &of_all, error))) {
        return false;
    }

    /* With no bound on the gradient, a step must not be unstable on any one row. */
    if (!query->model->loss->has_bounded_slope &&
        !drove_steepest_row(query->view, query->diagonal, &of_steepest, error)) {
        return false;
    }
    of_row = fmax(of_row, of_steepest / 2);

    *curvature = fmax(of_row / batch + of_all * (1 - 1 / batch), DBL_MIN);
    return true;
}
