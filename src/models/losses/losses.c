/* The list of losses, and what stands in for the hooks that one leaves out. */
#include "models/losses/loss.h"

#include <string.h>

const struct loss *const drove_losses[] = {
    &drove_logistic_loss, &drove_hinge_loss,    &drove_squared_hinge_loss, &drove_squared_loss,
    &drove_huber_loss,    &drove_quantile_loss, &drove_poisson_loss,       NULL,
};

const struct loss *drove_loss_named(const char *name)
{
    const struct loss *const *loss = drove_losses;

    while (*loss != NULL && strcmp((*loss)->name, name) != 0) {
        loss++;
    }
    return *loss;
}

struct data_units drove_units(const struct loss *loss, const struct scaling *scaling)
{
    const double shift = scaling->target_shift;
    const double scale = scaling->target_scale;

    if (loss != NULL && loss->units != NULL) {
        return loss->units(shift, scale);
    }
    return (struct data_units){.of_loss = scale * scale, .of_score = scale, .origin = shift};
}

struct penalty_factors drove_penalty_factors(const struct loss *loss, const struct scaling *scaling)
{
    const struct data_units units = drove_units(loss, scaling);

    return (struct penalty_factors){units.of_score * units.of_score / units.of_loss,
                                    units.of_score / units.of_loss};
}

bool drove_check_target(const struct loss *loss, float target, size_t row, drove_error *error)
{
    return !loss->needs_counts || target >= 0 ||
           FAIL(error, DROVE_BAD_INPUT,
                "row %zu: the label %g is negative, and --loss %s needs counts", row + 1,
                (double)target, loss->name);
}
