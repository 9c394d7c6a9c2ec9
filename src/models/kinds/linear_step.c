/* The classic Hogwild! step, on one sparse row x of a linear model with one score:
 *
 *     w_j <- w_j - rate (delta x_j + l2 (n / n_j) w_j)        where x_j is not 0
 *
 * n_j of all n rows hold feature j, so on average each weight pays its whole penalty.
 *
 * A long row is split once, into the entries of the worker's hot weights and those of the shared
 * ones. Each part then meets a plain array. */
#include "kernels/racy.h"
#include "models/fused.h"
#include "models/losses/loss.h"

#define FEWEST_TO_SPLIT 48 /* entries, to pay for going through two parts */

static struct embedding plain_array(float *weights)
{
    return (struct embedding){.shared = weights, .width = 1};
}

static void split_row(const struct pass *pass, struct sparse_row row, struct row_gradient *gradient)
{
    const size_t boundary = pass->embedding.hot_rows;
    const struct lists *hot = &gradient->hot_room;
    const struct lists *rest = &gradient->rest_room;

    if (boundary >= pass->model->widths[0]) {
        gradient->hot = row;
        gradient->rest = (struct sparse_row){0};
    } else if (boundary == 0 || row.count < FEWEST_TO_SPLIT) {
        gradient->hot = (struct sparse_row){0};
        gradient->rest = row;
        gradient->of_rest = pass->embedding;
    } else {
        const size_t count = pass->kernels->split(&row, (uint32_t)boundary, hot, rest);

        gradient->hot = (struct sparse_row){count, hot->columns, hot->values};
        gradient->rest = (struct sparse_row){row.count - count, rest->columns, rest->values};
        gradient->of_rest = plain_array(pass->embedding.shared);
    }
}

/* The intercept leads the flat vector. */
static float find_score(const struct pass *pass, const struct row_gradient *gradient)
{
    const struct embedding of_hot = plain_array(pass->embedding.hot);
    float score = racy_load(pass->weights);

    if (gradient->hot.count > 0) {
        pass->kernels->sparse_multiply(&gradient->hot, &of_hot, &score);
    }
    if (gradient->rest.count > 0) {
        pass->kernels->sparse_multiply(&gradient->rest, &gradient->of_rest, &score);
    }
    return score;
}

static float find_gradient(const struct pass *pass, struct row_gradient *gradient)
{
    const size_t row = pass->rows[0];
    const float weight = view_weight(pass->view, row);
    const float target = view_target(pass->view, row);

    split_row(pass, view_sparse(pass->view, row, pass->room), gradient);
    gradient->delta = 0;
    gradient->upcoming = pass->upcoming >= ROWS_AHEAD
                             ? view_upcoming(pass->view, pass->rows[ROWS_AHEAD])
                             : (struct sparse_row){0};
    if (target == UNSEEN_CLASS && pass->view->data->schema.task == TASK_CLASSIFY) {
        return 0;
    }

    const float score = find_score(pass, gradient);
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

static float move_rest(const struct descent *descent, struct sparse_step *step)
{
    const struct damping *damping = descent->damping;
    const bool is_damped = damping != NULL && damping->rows > descent->embedding.hot_rows;

    step->penalty_lines = descent->inverse_frequencies.lines;
    step->shares = is_damped ? damping->of_rows : NULL;
    step->last_share = is_damped ? damping->rows : 0;
    return descent->kernels->step_sparse(step);
}

/* They are the worker's own, so no delay calls for damping. */
static float move_hot_weights(const struct descent *descent, struct sparse_step *step)
{
    const struct inverse_frequencies *inverses = &descent->inverse_frequencies;

    step->weights = plain_array(descent->embedding.hot);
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
        .row = gradient->rest,
        .weights = gradient->of_rest,
        .pull = -descent->rate * gradient->delta,
        .shrink = shrink,
        .most_shrink = shrink > 1 ? shrink : 1, /* what just reaches zero, as in optim/update.c */
        .penalties = descent->inverse_frequencies.values,
        .upcoming =
            cut_off(&upcoming, gradient->hot.count > 0 ? 2 * gradient->rest.count : SIZE_MAX),
    };
    float squares = move_rest(descent, &step);

    if (gradient->hot.count > 0) {
        step.row = gradient->hot;
        step.upcoming = upcoming;
        squares += move_hot_weights(descent, &step);
    }
    racy_store(descent->dense, racy_load(descent->dense) + intercept_share * step.pull);

    if (squared_norm != NULL) {
        *squared_norm = squares / descent->rate / descent->rate + gradient->delta * gradient->delta;
    }
}

const struct row_step drove_linear_step = {.find_gradient = find_gradient, .descend = descend};
