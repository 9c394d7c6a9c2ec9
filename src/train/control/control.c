#include "train/control/control.h"

bool drove_check_workers(struct control *control)
{
    bool are_well = true;

    for (size_t i = 0; are_well && i < control->plan.workers; i++) {
        const struct worker *worker = control->shared.workers[i];

        if (worker == NULL) {
            are_well =
                FAIL(control->error, DROVE_NO_MEMORY, "out of memory: cannot start a worker");
        } else if (worker->error.status != DROVE_OK) {
            *control->error = worker->error;
            are_well = false;
        }
    }
    return go_on_if(control, are_well);
}
