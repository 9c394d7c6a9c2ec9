#include "train/row_steps.h"

#include "kernels/racy.h"
#include "models/loss.h"

bool drove_row_steps_fit(const struct run *run)
{
    return is_sparse(run) && run->model->settings.kind->is_linear && run->model->outputs == 1 &&
           is_plain_descent(run->settings) && !run->job->measures.gradient_norm;
}

/* The intercept leads the flat vector. */
static float *intercept_of(const struct updater *updater)
{
    return (updater->own_size > 0 ? &updater->own : &updater->shared)->of[PLANE_WEIGHTS];
}

struct row_step drove_read_row_step(struct worker *worker, const uint32_t *rows, size_t upcoming)
{
    const struct pass *pass = &worker->pass;
    const float weight = view_weight(pass->view, *rows);
    const float target = view_target(pass->view, *rows);
    struct row_step step = {drove_view_sparse(pass->view, *rows, pass->room), 0};
    float score = racy_load(intercept_of(&worker->updater));

    if (upcoming >= ROWS_AHEAD) {
        drove_view_prefetch(pass->view, rows[ROWS_AHEAD]);
    }
    if (target == UNSEEN_CLASS && pass->view->data->schema.task == TASK_CLASSIFY) {
        return step;
    }

    pass->kernels->sparse_multiply(&step.row, &pass->table, &score);
    exact_sum_add(&worker->tally.losses,
                  weight *
                      pass->model->loss->compare(pass->kernels, 1, &score, target, &step.delta));
    step.delta *= weight;
    return step;
}

void drove_write_row_step(struct worker *worker, const struct row_step *step)
{
    const struct updater *updater = &worker->updater;
    const struct table table = worker->pass.table;
    const struct rarities rarities = updater->rarities;
    const struct sparse_row row = step->row;
    const float pull = -updater->step.rate * step->delta;
    const float shrink = updater->step.rate * updater->problem->first_penalty.l2;
    const float most_shrink = shrink > 1 ? shrink : 1; /* as in add_shared_l2 */

    for (size_t i = 0; i < row.count; i++) {
        const uint32_t column = row.columns[i];
        const float wanted = shrink * rarity_of(rarities, column);
        const float kept = 1 - (wanted < most_shrink ? wanted : most_shrink);
        float *weight = look_up(table, column, 1);

        racy_store(weight, kept * racy_load(weight) + pull * row.values[i]);
    }
    racy_store(intercept_of(updater), racy_load(intercept_of(updater)) + pull);
}
