#include "train/row_steps.h"

#include "kernels/racy.h"
#include "models/loss.h"

#define GROUP 8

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

struct descent {
    struct table table;
    struct rarities rarities;
    float pull;
    float shrink;
    float most_shrink; /* as in add_shared_l2 */
};

/* All loads come before any store, since a load may wait for an earlier store's address. */
static inline __attribute__((always_inline)) void
descend(struct descent descent, size_t count, const uint32_t *columns, const float *values)
{
    float *places[GROUP];
    float weights[GROUP];

#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const float wanted = descent.shrink * rarity_of(descent.rarities, columns[i]);
        const float kept = 1 - (wanted < descent.most_shrink ? wanted : descent.most_shrink);

        places[i] = look_up(descent.table, columns[i], 1);
        weights[i] = kept * racy_load(places[i]) + descent.pull * values[i];
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        racy_store(places[i], weights[i]);
    }
}

void drove_write_row_step(struct worker *worker, const struct row_step *step)
{
    const struct updater *updater = &worker->updater;
    const struct sparse_row row = step->row;
    const float shrink = updater->step.rate * updater->problem->first_penalty.l2;
    const struct descent descent = {
        .table = worker->pass.table,
        .rarities = updater->rarities,
        .pull = -updater->step.rate * step->delta,
        .shrink = shrink,
        .most_shrink = shrink > 1 ? shrink : 1,
    };
    size_t at = 0;

    for (; at + GROUP <= row.count; at += GROUP) {
        descend(descent, GROUP, row.columns + at, row.values + at);
    }
    for (; at < row.count; at++) {
        descend(descent, 1, row.columns + at, row.values + at);
    }
    racy_store(intercept_of(updater), racy_load(intercept_of(updater)) + descent.pull);
}
