#include "train/control/traffic.h"

#include "train/modes/mode.h"

static double row_bytes(const struct plan *plan)
{
    static const double entry_bytes[] = {
        [LAYOUT_SPARSE] = sizeof(uint32_t) + sizeof(float),
        [LAYOUT_DENSE] = sizeof(float),
        [LAYOUT_BYTES] = 1,
        [LAYOUT_PAIRS] = sizeof(uint32_t),
    };

    return sizeof(float) +
           entries_per_row(&plan->problem->profile) * entry_bytes[plan->rows->data->rows.layout];
}

void drove_note_steps(const struct worker *worker, size_t rows)
{
    const struct plan *plan = worker->plan;
    const struct mode *mode = plan->settings.parallel.mode;
    const double own_rows = (double)rows / (double)plan->workers;
    const double steps =
        (is_asynchronous(mode) ? own_rows : (double)rows) / (double)plan->settings.steps.batch;
    const struct traffic traffic = {
        .steps = steps,
        .fetched_bytes = mode->fetched_bytes != NULL ? steps * mode->fetched_bytes(worker) : 0,
        .streamed_bytes = own_rows * row_bytes(plan),
    };

    drove_team_note_traffic(worker->member, traffic);
}
