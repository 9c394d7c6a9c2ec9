/* The classic Hogwild! step, on one sparse row x of a linear model with one score:
 *
 *     w_j <- w_j - rate (delta x_j + l2 (n / n_j) w_j)        where x_j is not 0
 *
 * n_j of all n rows hold feature j, so on average each weight pays its whole penalty. */
#include "kernels/racy.h"
#include "models/fused.h"
#include "models/losses/loss.h"

#define GROUP 8
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The intercept leads the flat vector. */
static float find_gradient(const struct pass *pass, struct row_gradient *gradient)
{
    const size_t row = pass->rows[0];
    const float weight = view_weight(pass->view, row);
    const float target = view_target(pass->view, row);
    float score = racy_load(pass->weights);

    *gradient = (struct row_gradient){drove_view_sparse(pass->view, row, pass->room), 0};
    prefetch_after(pass, 0);
    if (target == UNSEEN_CLASS && pass->view->data->schema.task == TASK_CLASSIFY) {
        return 0;
    }

    pass->kernels->sparse_multiply(&gradient->row, &pass->embedding, &score);

    const struct comparison how = comparison_of(pass->model, pass->kernels);
    const float loss = pass->model->loss->compare(&how, &score, target, &gradient->delta);

    gradient->delta *= weight;
    return weight * loss;
}

/* By value, so that stores to the weights cannot alias it. */
struct coefficients {
    struct embedding embedding;
    struct inverse_frequencies inverse_frequencies;
    struct damping damping;
    float pull;        /* -rate delta */
    float shrink;      /* rate l2 */
    float most_shrink; /* what just reaches zero, as in optim/update.c */
};

/* Returns the sum of the squared changes. All loads come before any store, since a load may wait
 * for an earlier store's address. */
ALWAYS_INLINE float move_group(struct coefficients step, bool is_damped, size_t count,
                               const uint32_t *columns, const float *values)
{
    float *places[GROUP];
    float weights[GROUP];
    float squares = 0;

#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const float wanted = step.shrink * inverse_frequency(step.inverse_frequencies, columns[i]);
        const float shrink = wanted < step.most_shrink ? wanted : step.most_shrink;
        const float share = is_damped ? damping_of_row(step.damping, columns[i]) : 1;

        places[i] = look_up(step.embedding, columns[i], 1);

        const float old = racy_load(places[i]);
        const float change = step.pull * values[i] - shrink * old;

        weights[i] = (1 - share * shrink) * old + share * step.pull * values[i];
        squares += change * change;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        racy_store(places[i], weights[i]);
    }
    return squares;
}

ALWAYS_INLINE float move_weights(struct coefficients step, bool is_damped, struct sparse_row row)
{
    float squares = 0;
    size_t at = 0;

    for (; at + GROUP <= row.count; at += GROUP) {
        squares += move_group(step, is_damped, GROUP, row.columns + at, row.values + at);
    }
    for (; at < row.count; at++) {
        squares += move_group(step, is_damped, 1, row.columns + at, row.values + at);
    }
    return squares;
}

static void descend(const struct descent *descent, const struct row_gradient *gradient,
                    float *squared_norm)
{
    const float shrink = descent->rate * descent->l2;
    const bool is_damped = descent->damping != NULL;
    const struct coefficients step = {
        .damping = is_damped ? *descent->damping : (struct damping){.of_intercept = 1},
        .embedding = descent->embedding,
        .inverse_frequencies = descent->inverse_frequencies,
        .pull = -descent->rate * gradient->delta,
        .shrink = shrink,
        .most_shrink = shrink > 1 ? shrink : 1,
    };

    /* The compiler leaves out of each copy what that does not need. */
    if (squared_norm != NULL) {
        const float squares = is_damped ? move_weights(step, true, gradient->row)
                                        : move_weights(step, false, gradient->row);

        *squared_norm = squares / descent->rate / descent->rate + gradient->delta * gradient->delta;
    } else if (is_damped) {
        move_weights(step, true, gradient->row);
    } else {
        move_weights(step, false, gradient->row);
    }
    racy_store(descent->dense, racy_load(descent->dense) + step.damping.of_intercept * step.pull);
}

const struct row_step drove_linear_step = {.find_gradient = find_gradient, .descend = descend};
