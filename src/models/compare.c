#include "models/compare.h"

#include "models/losses/loss.h"

#define FEWEST_ROWS 32 /* in a batch, for vectors to pay */

bool drove_compares_together(const struct pass *pass)
{
    return pass->model->loss->compare_rows != NULL && pass->batch_rows >= FEWEST_ROWS;
}

void drove_compare_together(const struct pass *pass)
{
    const struct view view = *pass->view;
    const bool classifies = view.data->schema.task == TASK_CLASSIFY;
    const struct scored_rows rows = {
        .count = pass->count,
        .scores = pass->scores,
        .targets = pass->losses,
        .losses = pass->losses,
        .deltas = pass_deltas(pass, pass->model->layers - 1),
    };

    for (size_t i = 0; i < rows.count; i++) {
        rows.losses[i] = view_target(&view, pass->rows[i]);
    }
    pass->model->loss->compare_rows(pass->kernels->isa, &rows);

    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = pass->rows[i];
        const bool is_unseen = classifies && view.data->rows.targets[row] == UNSEEN_CLASS;
        const float weight = view_weight(&view, row);

        rows.losses[i] = is_unseen ? 0 : weight * rows.losses[i];
        rows.deltas[i] = is_unseen ? 0 : weight * rows.deltas[i];
    }
}
