/* The classic Hogwild! step, on one sparse row x of a linear model with one score:
 *
 *     w_j <- w_j - rate (delta x_j + l2 (n / n_j) w_j)        where x_j is not 0
 *
 * n_j of all n rows hold feature j, so on average each weight pays its whole penalty.
 *
 * The row is split once, into the entries of the worker's hot weights and those of the shared ones.
 * Each part then meets a plain array. */
#include "kernels/racy.h"
#include "models/fused.h"
#include "models/losses/loss.h"

static void split_row(const struct pass *pass, struct sparse_row row, struct row_gradient *gradient)
{
    const size_t boundary = pass->embedding.hot_rows;
    const struct lists *hot = &gradient->hot_room;
    const struct lists *shared = &gradient->shared_room;

    if (boundary == 0) {
        gradient->hot = (struct sparse_row){0};
        gradient->shared = row;
    } else if (boundary >= pass->model->widths[0]) {
        gradient->hot = row;
        gradient->shared = (struct sparse_row){0};
    } else {
        const size_t count = pass->kernels->split(&row, (uint32_t)boundary, hot, shared);

        gradient->hot = (struct sparse_row){count, hot->columns, hot->values};
        gradient->shared = (struct sparse_row){row.count - count, shared->columns, shared->values};
    }
}

static void add_product(const struct pass *pass, const struct sparse_row *part, float *weights,
                        float *score)
{
    if (part->count > 0) {
        pass->kernels->sparse_multiply(part, &(struct embedding){.shared = weights, .width = 1},
                                       score);
    }
}

/* The intercept leads the flat vector. */
static float find_gradient(const struct pass *pass, struct row_gradient *gradient)
{
    const size_t row = pass->rows[0];
    const float weight = view_weight(pass->view, row);
    const float target = view_target(pass->view, row);
    float score = racy_load(pass->weights);

    split_row(pass, drove_view_sparse(pass->view, row, pass->room), gradient);
    gradient->delta = 0;
    gradient->upcoming = pass->upcoming >= ROWS_AHEAD
                             ? view_upcoming(pass->view, pass->rows[ROWS_AHEAD])
                             : (struct sparse_row){0};
    if (target == UNSEEN_CLASS && pass->view->data->schema.task == TASK_CLASSIFY) {
        return 0;
    }

    add_product(pass, &gradient->hot, pass->embedding.hot, &score);
    add_product(pass, &gradient->shared, pass->embedding.shared, &score);

    const struct comparison how = comparison_of(pass->model, pass->kernels);
    const float loss = pass->model->loss->compare(&how, &score, target, &gradient->delta);

    gradient->delta *= weight;
    return weight * loss;
}

/* Cuts up to `count` entries off the front of the row, and returns them. */
static struct sparse_row cut_off(struct sparse_row *row, size_t count)
{
    const struct sparse_row front = {smaller(count, row->count), row->columns, row->values};

    if (front.count > 0) {
        *row = (struct sparse_row){row->count - front.count, row->columns + front.count,
                                   row->values + front.count};
    }
    return front;
}

static float move_shared_weights(const struct descent *descent, struct sparse_step *step)
{
    const struct damping *damping = descent->damping;
    const bool is_damped = damping != NULL && damping->rows > descent->embedding.hot_rows;

    step->weights = descent->embedding.shared;
    step->penalty_lines = descent->inverse_frequencies.lines;
    step->shares = is_damped ? damping->of_rows : NULL;
    step->last_share = is_damped ? damping->rows : 0;
    return descent->kernels->step_sparse(step);
}

/* They are the worker's own, so no delay calls for damping. */
static float move_hot_weights(const struct descent *descent, struct sparse_step *step)
{
    const struct inverse_frequencies *inverses = &descent->inverse_frequencies;

    step->weights = descent->embedding.hot;
    step->penalty_lines = inverses->plain >= descent->embedding.hot_rows ? NULL : inverses->lines;
    step->shares = NULL;
    return descent->kernels->step_sparse(step);
}

static void descend(const struct descent *descent, const struct row_gradient *gradient,
                    float *squared_norm)
{
    const float shrink = descent->rate * descent->l2;
    const float intercept_share = descent->damping != NULL ? descent->damping->of_intercept : 1;
    struct sparse_row upcoming = gradient->upcoming;
    struct sparse_step step = {
        .row = gradient->shared,
        .pull = -descent->rate * gradient->delta,
        .shrink = shrink,
        .most_shrink = shrink > 1 ? shrink : 1, /* what just reaches zero, as in optim/update.c */
        .penalties = descent->inverse_frequencies.values,
        .upcoming = cut_off(&upcoming, 2 * gradient->shared.count),
    };
    float squares = move_shared_weights(descent, &step);

    step.row = gradient->hot;
    step.upcoming = upcoming;
    squares += move_hot_weights(descent, &step);
    racy_store(descent->dense, racy_load(descent->dense) + intercept_share * step.pull);

    if (squared_norm != NULL) {
        *squared_norm = squares / descent->rate / descent->rate + gradient->delta * gradient->delta;
    }
}

const struct row_step drove_linear_step = {.find_gradient = find_gradient, .descend = descend};
